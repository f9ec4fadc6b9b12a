import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { keysIn, OWN, podSpecOf, SERVICE, workload } from '../commands/inject/support.js';
import { objectsOf, project } from '../support/project.js';

const inPlace = (layer, manifests = 'app.yaml') => ({ manifests, emit: 'in-place', ...layer });
const adding = (...keys) => ({ tolerations: keys.map((key) => `${key}:*`) });

/** Runs `generate` with these components, and with these keys at the top of the spec. */
const generateAll = (folder, components, top, args = []) =>
  folder.write({ 'tolerate.yaml': { ...top, components } }).run(['generate', ...args]);

/** The text of app.yaml, after a run that succeeds. */
function generate(folder, layer, top) {
  expect(generateAll(folder, { app: inPlace(layer) }, top)).toMatchObject({ status: 0 });
  return folder.read('app.yaml');
}

describe('emit: in-place', () => {
  it('marks what it adds, writes no other file, and then has nothing to do', () => {
    const folder = project({ 'app.yaml': `${workload('web', OWN)}---\n${SERVICE}` });
    const ours = '        - key: a # tolerate\n          operator: Exists\n';
    expect(generate(folder, adding('a'))).toBe(`${workload('web', OWN + ours)}---\n${SERVICE}`);
    expect(Object.keys(folder.snapshot())).toEqual(['app.yaml', 'tolerate.yaml']);

    const { mtimeMs } = statSync(folder.path('app.yaml'));
    for (const args of [['generate'], ['generate', '--check'], ['verify']])
      expect(folder.run(args).status).toBe(0);
    expect(statSync(folder.path('app.yaml')).mtimeMs).toBe(mtimeMs);
  });

  it('is found stale by --check and verify, which write nothing', () => {
    const folder = project({ 'app.yaml': workload('web') });
    const text = generate(folder, adding('a', 'b'));
    expect(generateAll(folder, { app: inPlace(adding('a')) }, {}, ['--check']).status).toBe(1);
    expect(folder.run(['verify']).status).toBe(1);
    expect(folder.read('app.yaml')).toBe(text);
  });

  it.each([
    ['no list', workload('web')],
    ['a list', workload('web', OWN)],
    ['an empty list', workload('web', '      tolerations: [] # none\n')],
    ['a null', workload('web', '      tolerations:\n')],
    ['a flow list', workload('web', '      tolerations: [{key: own}]\n')],
    ['CRLF, a BOM and no last line end', `\uFEFF${workload('web').trimEnd().replaceAll('\n', '\r\n')}`],
    ['an alias', `x-list: &list [{key: own}]\n${workload('web', '      tolerations: *list\n')}`],
  ])('withdraws entries from a workload with %s, down to the same bytes', (_, text) => {
    const folder = project({ 'app.yaml': text });
    const own = keysIn(text).web;
    expect(keysIn(generate(folder, adding('a', 'b'))).web).toEqual([...own, 'a', 'b']);
    expect(keysIn(generate(folder, adding('b'))).web).toEqual([...own, 'b']);
    expect(generate(folder, adding())).toBe(text);
  });

  it('withdraws the nodeSelector of runOn, and withdraws all on skip', () => {
    const folder = project({ 'app.yaml': workload('web') });
    const pools = { infra: { labels: { pool: 'infra' }, taints: ['infra:NoSchedule'] } };
    const [pinned] = objectsOf(generate(folder, { runOn: 'infra' }, { pools }));
    expect(podSpecOf(pinned).nodeSelector).toEqual({ pool: 'infra' });
    expect(generate(folder, { runOn: 'infra', skip: true }, { pools })).toBe(workload('web'));
  });
});

describe("the user's own entries", () => {
  it('stay when the spec had the same one and drops it', () => {
    const folder = project({ 'app.yaml': workload('web', OWN) });
    generate(folder, adding('own', 'a'));
    expect(generate(folder, adding())).toBe(workload('web', OWN));
  });

  it('stay in a list that we made', () => {
    const folder = project({ 'app.yaml': workload('web') });
    folder.write({ 'app.yaml': `${generate(folder, adding('a'))}        - {key: own, operator: Exists}\n` });
    expect(keysIn(generate(folder, adding('b'))).web).toEqual(['own', 'b']);
    expect(keysIn(generate(folder, adding())).web).toEqual(['own']);
  });

  it('include one whose mark was deleted', () => {
    const folder = project({ 'app.yaml': workload('web', OWN) });
    folder.write({ 'app.yaml': generate(folder, adding('a')).replace(' # tolerate', '') });
    expect(keysIn(generate(folder, adding())).web).toEqual(['own', 'a']);
  });

  it.each([{ mode: 'replace' }, { remove: ['own'] }])('go on %j, and a second run agrees', (layer) => {
    const folder = project({ 'app.yaml': workload('web', OWN) });
    const text = generate(folder, { ...layer, ...adding('a') });
    expect(keysIn(text).web).toEqual(['a']);
    expect(generate(folder, { ...layer, ...adding('a') })).toBe(text);
  });
});

describe('files', () => {
  const BOTH = `${workload('web')}---\n${workload('worker')}`;

  it('keep their mode, and stay symlinks', () => {
    const folder = project({ 'real.yaml': workload('web') });
    chmodSync(folder.path('real.yaml'), 0o600);
    symlinkSync('real.yaml', folder.path('app.yaml'));
    expect(keysIn(generate(folder, adding('a'))).web).toEqual(['a']);
    expect(lstatSync(folder.path('app.yaml')).isSymbolicLink()).toBe(true);
    expect(statSync(folder.path('real.yaml')).mode & 0o777).toBe(0o600);
  });

  it('stay JSON, and are edited only where the spec accepts that nothing can be marked', () => {
    const folder = project({ 'app.json': JSON.stringify(objectsOf(workload('web'))[0], null, 2) });
    const [before, components] = [folder.read('app.json'), { app: inPlace(adding('a'), 'app.json') }];
    expect(generateAll(folder, components)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('cannot be marked'),
    });
    expect(folder.read('app.json')).toBe(before);
    expect(
      generateAll(folder, components, { accept: [{ code: 'cannot-mark', because: 'It is for good.' }] })
        .status,
    ).toBe(0);
    expect(podSpecOf(JSON.parse(folder.read('app.json'))).tolerations).toEqual([
      { key: 'a', operator: 'Exists' },
    ]);
  });

  it('are all left alone when one is under SOPS', () => {
    const files = { 'a.yaml': workload('a'), 'b.yaml': `${workload('b')}sops: {mac: x}\n` };
    const folder = project(files);
    const { status, stderr } = generateAll(folder, { app: inPlace(adding('a'), Object.keys(files)) });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^b.yaml:1:1: error: .*SOPS/)]);
    expect(folder.snapshot()).toMatchObject(files);
  });

  it('may be edited by two components that agree', () => {
    const folder = project({ 'app.yaml': BOTH });
    expect(generateAll(folder, { one: inPlace(adding('a')), two: inPlace(adding('a')) }).status).toBe(0);
    expect(keysIn(folder.read('app.yaml'))).toEqual({ web: ['a'], worker: ['a'] });
  });

  it.each([
    ['components', { one: inPlace(adding('a')), two: inPlace(adding('b')) }, {}],
    ['environments', { app: inPlace({}) }, { environments: { staging: adding('a'), prod: adding('b') } }],
  ])('are left alone when two %s disagree', (_, components, top) => {
    const folder = project({ 'app.yaml': BOTH });
    const { status, stderr } = generateAll(folder, components, top);
    expect([status, stderr]).toEqual([2, expect.stringContaining('their edits differ')]);
    expect(folder.read('app.yaml')).toBe(BOTH);
  });
});
