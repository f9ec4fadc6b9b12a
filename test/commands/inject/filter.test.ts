import { describe, expect, it } from 'vitest';
import { inject } from '../../../src/commands/inject.js';
import { objectsOf, project } from '../../support/project.js';
import { ADD_INFRA, INFRA, INFRA_LINES, injected, keysIn, OWN, SERVICE, workload } from './support.js';

const filter = (input, args = ADD_INFRA) => project().run(['inject', ...args], { input });
const withInfra = (text) => inject({ text, toleration: [INFRA] });
const codesOf = ({ findings }) => findings.map(({ code }) => code);
const errorsOf = (text) =>
  withInfra(text).then(
    () => [],
    ({ diagnostics }) => diagnostics.map(({ code, at }) => `${at.line}: ${code}`),
  );

describe('as a filter', () => {
  it('adds lines to the workloads, and no other byte', () => {
    const stream = (...workloads) => `# top\n${SERVICE}---\n${workloads.join('--- # next\n')}---\n`;
    expect(filter(stream(workload('a'), workload('b', OWN)))).toEqual({
      status: 0,
      stdout: stream(injected('a'), workload('b', OWN + INFRA_LINES)),
      stderr: '',
    });
  });

  it('adds sets before entries, and takes an entry as a mapping', () => {
    const timed = '{key: b, value: 1.10, effect: NoExecute, tolerationSeconds: 5}';
    const { stdout } = filter(workload('a'), ['-t', 'a:*', '--use', 'arm64', '-t', timed, '-']);
    expect(keysIn(stdout)).toEqual({ a: ['kubernetes.io/arch', 'a', 'b'] });
    expect(stdout).toContain('value: "1.10"\n          effect: NoExecute\n          tolerationSeconds: 5\n');
  });

  it('tolerates everything by default, and warns of all but DaemonSets', async () => {
    const result = await inject({ text: `${workload('web')}---\n${workload('agent', '', 'DaemonSet')}` });
    expect(keysIn(result.output)).toEqual({ web: ['*'], agent: ['*'] });
    expect(result.findings).toMatchObject([{ message: expect.stringContaining('lets Deployment web land') }]);
  });

  it('gives nothing for nothing', () => {
    expect(filter('')).toEqual({ status: 0, stdout: '', stderr: '' });
  });

  it('leaves a manifest inside a string alone, and says that it found no workload', async () => {
    const text = `apiVersion: v1\nkind: ConfigMap\ndata:\n  pod: |\n${workload('a').replace(/^(?=.)/gm, '    ')}`;
    const result = await withInfra(text);
    expect([result.output, codesOf(result)]).toEqual([text, ['nothing-selected']]);
  });

  it('keeps JSON as JSON', async () => {
    const json = (text) => JSON.stringify({ kind: 'List', items: objectsOf(text) }, null, 4);
    expect((await withInfra(json(workload('a')))).output).toBe(json(injected('a')));
  });
});

describe('bad input', () => {
  it('prints nothing, and names each error by its line in the stream', () => {
    const broken = workload('b', '\ttolerations: []\n');
    const malformed = workload('c', '      tolerations: all\n');
    const { status, stdout, stderr } = filter([workload('a'), broken, malformed].join('---\n'));
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/^<stdin>:20:\d+: error: .* tab.*\n.*\n<stdin>:22:1: error: Deployment c: /);
  });

  it('names each bad flag', () => {
    const args = ['-t', 'a=b', '-t', '{key: a, tolerationSeconds: soon}', '-t', '{key', '--use', 'arm46'];
    const { status, stdout, stderr } = filter(workload('a'), args);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toContain('error: -t a=b: the effect is missing');
    expect(stderr).toContain('must be a whole number');
    expect(stderr).toContain('error: -t {key: this is not valid YAML');
    expect(stderr).toContain('did you mean "arm64"?');
  });

  it.each([
    ['a workload', `${workload('a')}sops: {mac: x}\n`],
    ['an object whose kind is encrypted', 'kind: ENC[AES256_GCM,data:eA==,type:str]\nsops: {mac: x}\n'],
  ])('refuses %s under SOPS', async (_, text) => {
    expect(await errorsOf(text)).toEqual(['1: sops']);
  });
});

describe('duplicate keys', () => {
  it.each([
    ['block style', ''],
    ['flow style', '      tolerations: [{key: own}]\n'],
  ])('are a warning in labels, with a list in %s', async (_, list) => {
    const labels = '  labels:\n    app: a\n    app: b\n  name:';
    const result = await withInfra(workload('a', list).replace('  name:', labels));
    expect(result.output).toContain(labels);
    expect(keysIn(result.output).a).toContain('dedicated');
    expect(result.findings).toMatchObject([
      { severity: 'warning', code: 'yaml-duplicate-key', at: { line: 6 } },
    ]);
  });

  it('are an error on the way to the list', async () => {
    expect(await errorsOf(workload('a', OWN + OWN))).toEqual(['12: yaml-duplicate-key']);
  });

  it('are an error where a missing "---" hides a workload', async () => {
    expect(await errorsOf(workload('a') + SERVICE)).toEqual(['11: yaml-duplicate-key']);
  });
});
