import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { generate, verify } from '../../src/index.js';
import { KINDS, patternOf } from '../../src/kube/kinds.js';
import { EVERY, getAt, withAt } from '../../src/kube/path.js';
import { enter } from '../support/library.js';
import { exists, stream } from '../support/objects.js';
import { tools } from '../support/project.js';

// Some operators' defaults cover every taint of the other two effects.
const ours = exists('ours', 'PreferNoSchedule');
const concrete = (text) => patternOf(text).map((step) => (step === EVERY ? 0 : step));

/** The least object in which one pod of a row exists. */
function sampleOf({ group, kind, pod: { tolerations, when, version = 'v1' } }, index) {
  let object = {
    apiVersion: group ? `${group}/${version}` : 'v1',
    kind,
    metadata: { name: `sample-${index}` },
  };
  const path = concrete(tolerations);
  const item = path.slice(0, path.findLastIndex((step) => typeof step === 'number') + 1);
  for (const needed of [item, when ? concrete(when) : []]) {
    if (getAt(object, needed) === undefined)
      object = withAt(object, needed, needed.at(-1) === 'tolerations' ? [] : {});
  }
  return object;
}

it.skipIf(!tools.kustomize)('patches every pod of every kind, and keeps its defaults', async () => {
  const pods = KINDS.flatMap((row) => row.pods.map((pod) => ({ ...row, pod })));
  const p = enter({
    'all.yaml': stream(...pods.map(sampleOf)),
    'tolerate.yaml': {
      pools: { pool: { labels: { pool: 'ours' }, taints: ['ours:PreferNoSchedule'] } },
      components: {
        app: { manifests: ['all.yaml'], workloads: [{ match: { name: 'sample-*' }, runOn: 'pool' }] },
      },
    },
  });
  await generate();
  const built = new Map(p.build('generated/app').map((object) => [object.metadata.name, object]));
  for (const [index, { kind, pod }] of pods.entries()) {
    const at = (text) => getAt(built.get(`sample-${index}`), concrete(text));
    const { tolerations, nodeSelector, daemon, defaults = [], requires = {} } = pod;
    expect(at(tolerations), `${kind} ${tolerations}`).toEqual([...defaults, ours]);
    if (nodeSelector)
      expect(at(nodeSelector), `${kind} ${nodeSelector}`).toEqual(
        daemon === true ? undefined : { pool: 'ours' },
      );
    for (const [path, value] of Object.entries(requires)) expect(at(path), `${kind} ${path}`).toEqual(value);
  }
  // A kind without a place for a selector is not checked.
  expect((await verify()).workloads.filter(({ status }) => status === 'failed')).toEqual([]);
});

const shown = (condition) => `\`${condition.path ? `${condition.path}: ${condition.is}` : condition}\``;

function lineOf({ tolerations, when, unless, version, nodeSelector, daemon, defaults, inherits, hides }) {
  const notes = [
    version,
    when && (when === tolerations ? 'if present' : `when ${shown(when)}`),
    unless && `unless ${shown(unless)}`,
    daemon && (daemon === true ? 'daemon' : `daemon with ${shown(daemon)}`),
    (defaults ?? inherits) && 'defaults',
    hides && `hides ${hides}`,
    !nodeSelector && 'no selector',
  ].filter(Boolean);
  return `${shown(tolerations)}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

it('has the table of docs/kinds.md printed from the rows', async () => {
  const rows = KINDS.map(
    ({ group, kind, pods }) => `| ${group || 'core'} | ${kind} | ${pods.map(lineOf).join('<br>')} |\n`,
  );
  const page = readFileSync(new URL('../../docs/kinds.md', import.meta.url), 'utf8');
  const head = '| Group | Kind | Paths |\n|---|---|---|\n';
  await expect(page.split(head)[0] + head + rows.join('')).toMatchFileSnapshot('../../docs/kinds.md');
});
