import { describe, expect, it } from 'vitest';
import { generate, verify } from '../../../src/index.js';
import { enter } from '../../support/library.js';
import { byName, deployment, exists, kustomization, nameOf } from '../../support/objects.js';
import { tools } from '../../support/project.js';

const rename = [{ target: { name: 'web' }, patch: '- {op: replace, path: /metadata/name, value: shop}' }];

describe.skipIf(!tools.kustomize).each(['overlay', 'component'])('a target of the %s form', (emit) => {
  it.each([
    ['a prefix', 'web', { namePrefix: 'x-' }, 'x-web'],
    ['a namespace', 'web', { namespace: 'two' }, 'two/web'],
    ['another namespace', 'one/web', { namespace: 'two' }, 'two/web'],
    ['the default namespace', 'one/web', { namespace: 'default' }, 'default/web'],
    ['a prefix and a namespace', 'one/web', { namePrefix: 'x-', namespace: 'two' }, 'two/x-web'],
    ['a new name', 'web', { patches: rename }, 'shop'],
  ])('does not reach a copy that was given %s', async (_, name, change, copy) => {
    const [copyName, namespace] = copy.split('/').reverse();
    const workloads = [
      { match: { name: copyName, namespace }, mode: 'replace', tolerations: ['b:NoSchedule'] },
    ];
    const p = enter({
      ...kustomization('base', [deployment(name, { tolerations: [exists('own')] })]),
      'copy/kustomization.yaml': { resources: ['../base'], ...change },
      'both/kustomization.yaml': { resources: ['../base', '../copy'] },
      'deploy/kustomization.yaml': { resources: ['../both'], components: ['../generated/app'] },
      'tolerate.yaml': {
        components: { app: { kustomize: 'both', emit, tolerations: ['a:NoSchedule'], workloads } },
      },
    });
    await generate();
    const built = p.build(emit === 'overlay' ? 'generated/app' : 'deploy');
    expect(byName(built)).toEqual({ [name]: [exists('own'), exists('a')], [copy]: [exists('b')] });
    const metadataOf = (objects) => Object.fromEntries(objects.map((each) => [nameOf(each), each.metadata]));
    expect(metadataOf(built)).toEqual(metadataOf(p.build('both')));
    expect((await verify()).ok).toBe(true);
  });
});
