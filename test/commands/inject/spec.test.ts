import { expect, it } from 'vitest';
import { objectsOf, project } from '../../support/project.js';
import { keysIn, OWN, podSpecOf, workload } from './support.js';

const STREAM = `${workload('web', OWN)}---\n${workload('worker', OWN)}`;
const inject = (spec, args, { input = STREAM, files } = {}) =>
  project({ 'tolerate.yaml': spec, ...files }).run(['inject', ...args], { input });

const SPEC = `
  sets: {extra: ['set:*']}
  tolerations: ['top:*']
  components:
    app:
      helm: {chart: not-read}
      workloads:
        - {match: {name: worker}, mode: replace, tolerations: ['rule:*']}
    other: {manifests: not-read.yaml}
  environments:
    staging: {}
    prod: {tolerations: ['prod:*']}
`;

it("applies a component's layers and rules without reading its source, and the flags last", () => {
  const args = ['--spec=tolerate.yaml', '--component=app', '--env=prod', '--use=extra', '-t', 'flag:*'];
  const { stdout, stderr } = inject(SPEC, args);
  expect(stderr).toBe('');
  expect(keysIn(stdout)).toEqual({
    web: ['own', 'top', 'prod', 'set', 'flag'],
    worker: ['rule', 'set', 'flag'],
  });
});

it('asks which component and environment', () => {
  const { status, stderr } = inject(SPEC, ['--spec', 'tolerate.yaml']);
  expect(status).toBe(2);
  expect(stderr).toMatch(/--component: app, other\n.*\n.*--env: staging, prod\n/);
});

it('only warns of a rule that matches nothing', () => {
  const { status, stderr } = inject(SPEC, ['--component=app', '--env=staging'], { input: workload('web') });
  expect(status).toBe(0);
  expect(stderr).toMatch(/^tolerate.yaml:7:\d+: warning: the rule \{name: worker\} matches no workload/);
});

it('drops the default once a flag says what to tolerate', () => {
  const spec = { components: { app: { manifests: 'a.yaml' } } };
  expect(keysIn(inject(spec, ['--spec=.']).stdout).web).toEqual(['own', '*']);
  expect(keysIn(inject(spec, ['--spec=.', '-t', 'a:*']).stdout).web).toEqual(['own', 'a']);
});

it('takes kinds, pools and "from" of a spec with no components', () => {
  const spec = {
    kinds: [{ group: 'example.com', kind: 'Widget', paths: 'spec.tolerations' }],
    pools: { infra: { labels: { pool: 'infra' }, taints: ['infra:NoSchedule'] } },
    from: 'donor.yaml',
    runOn: 'infra',
  };
  const input = `${workload('web')}---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\n`;
  const { stdout } = inject(spec, ['--spec=.'], { input, files: { 'donor.yaml': workload('donor', OWN) } });
  expect(keysIn(stdout)).toEqual({ web: ['own', 'infra'], w: ['own', 'infra'] });
  expect(podSpecOf(objectsOf(stdout)[0]).nodeSelector).toEqual({ pool: 'infra' });
});

it('reads the spec from standard input', () => {
  const given = { input: SPEC, files: { 'a.yaml': workload('web') } };
  const { stdout } = inject(
    '',
    ['--spec', '-', '--component=other', '--env=prod', '--use=extra', 'a.yaml'],
    given,
  );
  expect(keysIn(stdout)).toEqual({ web: ['top', 'prod', 'set'] });
});
