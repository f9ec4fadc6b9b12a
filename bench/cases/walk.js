import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { peakMegabytes, run, sideBySide, tolerate, write } from '../measure.js';

const CLUSTERS = 10;
const FEW = 500;

const deployer = (name) => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: ${name}, namespace: flux-system}
spec: {path: ./apps/${name}, sourceRef: {kind: GitRepository, name: flux-system}}
`;

const deployment = (name) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}}
spec: {template: {spec: {containers: [{name: main, image: example.com/main}]}}}
`;

/** Each app has a Flux Kustomization in each cluster. */
function prepare(cwd, deployers) {
  mkdirSync(join(cwd, '.git'), { recursive: true });
  for (let app = 0; app < deployers / CLUSTERS; app++) {
    write(join(cwd, `apps/app-${app}/deployment.yaml`), deployment(`app-${app}`));
    for (let cluster = 0; cluster < CLUSTERS; cluster++)
      write(join(cwd, `clusters/c${cluster}/app-${app}.yaml`), deployer(`app-${app}`));
  }
  const init = tolerate('init', '-t', 'dedicated=infra:NoSchedule', '--stdout');
  return { seconds: () => run(init, { cwd }).seconds, megabytes: () => peakMegabytes(init, { cwd }, cwd) };
}

export default function measure({ scratch }) {
  const [small, large] = [FEW, FEW * 10].map((deployers) =>
    prepare(join(scratch, `deployers-${deployers}`), deployers),
  );
  const [work, common] = [`\`init\` on ${FEW * 10} deployers`, { peerName: `itself on ${FEW}`, target: 11 }];
  return [
    { work, ...common, ...sideBySide(large.seconds, small.seconds, 3) },
    { work: `${work}, memory`, ...common, unit: 'MB', ...sideBySide(large.megabytes, small.megabytes, 1) },
  ];
}
