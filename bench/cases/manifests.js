import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { applications } from '../manifests.js';
import { peakMegabytes, run, sideBySide, tolerate, write } from '../measure.js';

export const needs = ['yq', 'kustomize'];

export default function measure({ yq, kustomize, scratch }) {
  const options = { cwd: scratch, env: { TOLERATE_KUSTOMIZE: kustomize } };
  const input = write(join(scratch, 'apps.yaml'), applications(10_000));
  write(join(scratch, 'tolerate.yaml'), 'components: {apps: {manifests: apps.yaml, use: control-plane}}\n');
  function generate() {
    rmSync(join(scratch, 'generated'), { recursive: true, force: true });
    return run(tolerate('generate'), options).seconds;
  }
  const times = sideBySide(generate, () => run([yq, '.kind', input]).seconds);
  const megabytes = peakMegabytes(tolerate('generate'), options, scratch);
  return [
    {
      work: '`generate` on 10,000 workloads in manifests',
      peerName: 'Go yq reading them',
      ...times,
      target: 1,
      megabytes,
    },
  ];
}
