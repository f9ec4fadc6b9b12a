import { deepStrictEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump, loadAll } from 'js-yaml';
import { applications, deploymentList, operatorRender } from '../manifests.js';
import { peakMegabytes, run, sideBySide, tolerate, write } from '../measure.js';

export const needs = ['yq'];

const SAME_EDIT = `(select(.kind == "Deployment") | .spec.template.spec.tolerations) +=
  [{"key": "dedicated", "operator": "Equal", "value": "infra", "effect": "NoSchedule"}]`;

const SAME_EDIT_OF_LIST = `with(.items[]; ${SAME_EDIT})`;
const KUBECTL_LAYOUT = { lineWidth: -1, noArrayIndent: true };

function withFlowTolerations(list) {
  for (const { spec } of list.items) spec.template.spec.tolerations = 'FLOW';
  return dump(list, KUBECTL_LAYOUT).replaceAll('FLOW', '[{key: spot, operator: Exists}]');
}

export default function measure({ yq, scratch }) {
  function compare(work, text, { yqArguments = [SAME_EDIT], ...more } = {}) {
    const input = write(join(scratch, 'input.yaml'), text);
    const [ours, theirs] = ['ours.yaml', 'theirs.yaml'].map((name) => ({ stdout: join(scratch, name) }));
    const inject = tolerate('inject', '-t', 'dedicated=infra:NoSchedule', input);
    const times = sideBySide(
      () => run(inject, ours).seconds,
      () => run([yq, ...yqArguments, input], theirs).seconds,
    );
    deepStrictEqual(...[ours, theirs].map(({ stdout }) => loadAll(readFileSync(stdout, 'utf8'))));
    return {
      work: `\`inject\` on ${work}, ${(text.length / 1e6).toFixed(1)} MB`,
      peerName: 'Go yq, the same edit',
      ...times,
      target: 0.33,
      megabytes: peakMegabytes(inject, ours, scratch),
      ...more,
    };
  }
  return [
    compare('10,000 Deployments among 10,000 Services', applications(10_000), { maxMegabytes: 200 }),
    compare('a render that is mostly CRDs', operatorRender(10)),
    compare('a JSON List of 5,000 Deployments', `${JSON.stringify(deploymentList(5_000), null, 4)}\n`, {
      yqArguments: ['-p=json', '-o=json', '-I=4', SAME_EDIT_OF_LIST],
      maxMegabytes: 300,
    }),
    compare(
      'a YAML List of 4,500 Deployments with tolerations in `[...]`',
      withFlowTolerations(deploymentList(4_500)),
      {
        yqArguments: [SAME_EDIT_OF_LIST],
        maxMegabytes: 300,
      },
    ),
    compare('a YAML List of 10,000 Deployments', dump(deploymentList(10_000), KUBECTL_LAYOUT), {
      yqArguments: [SAME_EDIT_OF_LIST],
      maxMegabytes: 300,
    }),
  ];
}
