import { expect, it } from 'vitest';
import { deployment, exists, stream } from '../support/objects.js';
import { dedent, project, tools } from '../support/project.js';

const start = () =>
  project({
    'web.yaml': stream(deployment('shop/web', { tolerations: [exists('own'), exists('old')] })),
    'tolerate.yaml': 'use: [nvidia-gpu]\ncomponents: {app: {manifests: web.yaml, remove: old}}',
  });
const identity = {
  component: 'app',
  environment: null,
  group: 'apps',
  kind: 'Deployment',
  namespace: 'shop',
  name: 'web',
};

it('explain shows where each toleration came from', () => {
  expect(start().run(['explain']).stdout).toBe(
    dedent(`
      COMPONENT  WORKLOAD             TOLERATION                 FROM
      app        Deployment shop/web  own:NoSchedule             the workload
                                      nvidia.com/gpu:NoSchedule  set nvidia-gpu in the spec (tolerate.yaml:1:7)
                                      (old:NoSchedule)           removed
    `),
  );
});

it('explain prints JSON and Markdown', () => {
  const p = start();
  expect(JSON.parse(p.run(['explain', '--format', 'json']).stdout)).toMatchObject({
    workloads: [{ ...identity, tolerations: [exists('own'), exists('nvidia.com/gpu')] }],
    findings: [],
  });
  expect(p.run(['explain', '--format', 'markdown']).stdout).toContain(
    '| app | Deployment shop/web | own:NoSchedule<br>',
  );
});

it.skipIf(!tools.kustomize)('verify exits 1 until the files are right, and 3 without kustomize', () => {
  const p = start();
  const { status, stdout } = p.run(['verify', '--format', 'json']);
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ workloads: [identity], findings: [{ code: 'stale' }] });
  p.run(['generate']);
  expect(p.run(['verify'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/shop\/web +ok/) });
  expect(p.run(['verify'], { env: { TOLERATE_KUSTOMIZE: p.path('gone') } }).status).toBe(3);
});

it('sets prints the built-in sets', () => {
  expect(project().run(['sets']).stdout).toBe(
    dedent(`
      SET              TOLERATIONS
      everything       {operator: Exists}
      control-plane    node-role.kubernetes.io/control-plane:NoSchedule
                       node-role.kubernetes.io/master:NoSchedule
      critical-addons  CriticalAddonsOnly:*
      openshift-infra  node-role.kubernetes.io/infra:*
      nvidia-gpu       nvidia.com/gpu:NoSchedule
      arm64            kubernetes.io/arch=arm64:NoSchedule
      spot-aks         kubernetes.azure.com/scalesetpriority=spot:NoSchedule
      spot-gke         cloud.google.com/gke-spot=true:NoSchedule
    `),
  );
});

it('annotates the line under GitHub Actions, and only there', () => {
  const p = project({ 'a,b.yaml': 'use: ["50%"]' });
  expect(p.run(['generate', 'a,b.yaml']).stderr).not.toContain('::error');
  expect(p.run(['generate', 'a,b.yaml'], { env: { GITHUB_ACTIONS: 'true' } }).stderr).toContain(
    '\n::error file=a%2Cb.yaml,line=1,col=7,title=invalid-value::there is no set named "50%25"%0Afix: Choose from',
  );
});
