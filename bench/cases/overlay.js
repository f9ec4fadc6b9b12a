import { join } from 'node:path';
import { applications } from '../manifests.js';
import { run, sideBySide, tolerate, write } from '../measure.js';

export const needs = ['kustomize'];

export default function measure({ kustomize, scratch }) {
  write(join(scratch, 'base/apps.yaml'), applications(500));
  write(join(scratch, 'base/kustomization.yaml'), 'resources: [apps.yaml]\n');
  write(join(scratch, 'empty/kustomization.yaml'), 'resources: [../base]\n');
  write(join(scratch, 'tolerate.yaml'), 'components: {apps: {kustomize: base, use: control-plane}}\n');
  run(tolerate('generate'), { cwd: scratch, env: { TOLERATE_KUSTOMIZE: kustomize } });
  const build = (folder) => () => run([kustomize, 'build', join(scratch, folder)]).seconds;
  const times = sideBySide(build('generated/apps'), build('empty'), 15);
  return [
    {
      work: '`kustomize build` of our overlay, 500 workloads in 50 namespaces',
      peerName: 'an overlay with no patch',
      ...times,
      target: 1.2,
    },
  ];
}
