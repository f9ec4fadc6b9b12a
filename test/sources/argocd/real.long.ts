// A real Argo CD deploys seeded repositories, before and after generate.

import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { render } from '../../../src/commands/render.js';
import { formatDiagnostic, generate } from '../../../src/index.js';
import { hasArgoCd, startArgoCd, urlOf } from '../../support/argocd.js';
import { nameOf, podOf } from '../../support/objects.js';
import { objectsOf, project } from '../../support/project.js';
import { scaled, SEED } from '../../support/seeds.js';
import { arrange, mayBeRed, SHAPES } from './arrangements.js';

const numRuns = scaled(16);
const shapes = fc.sample(SHAPES, { seed: SEED, numRuns, unbiased: true });
const names = shapes.map((_, index) => `r${index}`);

const keysOf = (object) => (podOf(object).tolerations ?? []).map(({ key }) => key).sort();
const isOf = (name) => (text) => text === name || text.startsWith(`${name}-`);
const partOf = ({ problems, workloads }, name) => ({
  problems: Object.fromEntries(Object.entries(problems).filter(([app]) => isOf(name)(app))),
  pods: Object.fromEntries(
    workloads
      .filter(({ metadata }) => isOf(name)(metadata.namespace))
      .map((each) => [nameOf(each), keysOf(each)]),
  ),
});

describe.skipIf(!hasArgoCd)('a real Argo CD', () => {
  const said = {};
  let before, after;

  beforeAll(
    async () => {
      const served = project();
      const git = (name, ...words) =>
        served.exec('git', [
          '-C',
          name,
          '-c',
          'user.name=test',
          '-c',
          'user.email=test@example.com',
          ...words,
        ]);
      const commit = (name) => [git(name, 'add', '--all'), git(name, 'commit', '-qm', 'Change')];
      const roots = names.map((name, index) => {
        const { files, root } = arrange(shapes[index], name);
        served.write(
          Object.fromEntries(Object.entries(files).map(([path, content]) => [`${name}/${path}`, content])),
        );
        git(name, 'init', '-q', '-b', 'main');
        git(name, 'remote', 'add', 'origin', urlOf(name));
        commit(name);
        git(name, 'tag', 'v1');
        return root;
      });
      const argo = await startArgoCd(served.dir);
      try {
        argo.apply(...roots);
        before = await argo.settle();
        for (const name of names) {
          const spec = served.path(`${name}/tolerate.yaml`);
          const ask = (tolerations) =>
            served.write({
              [`${name}/tolerate.yaml`]: { tolerations, components: { apps: { select: 'all' } } },
            });
          ask([]);
          const read = await render({ spec }).catch((failure) => failure);
          ask(['ours:NoSchedule']);
          const { ok, findings } = await generate({ spec }).catch((failure) => ({
            ok: false,
            findings: failure.diagnostics,
          }));
          said[name] = { read, ok, messages: findings.map(formatDiagnostic).join('\n') };
          commit(name);
        }
        after = await argo.settle();
      } finally {
        await argo.stop();
      }
    },
    120_000 + numRuns * 10_000,
  );

  it.each(names.map((name, index) => [JSON.stringify(shapes[index]), name, shapes[index]]))(
    'agrees on %s',
    (_, name, shape) => {
      const [was, is] = [before, after].map((state) => partOf(state, name));
      const { read, ok, messages } = said[name];
      expect(Object.values(was.problems).flat()).toEqual([]);
      expect(is.problems, messages).toEqual(was.problems);
      const withoutOurs = Object.entries(is.pods).map(([pod, keys]) => [
        pod,
        keys.filter((key) => key !== 'ours'),
      ]);
      expect(Object.fromEntries(withoutOurs), messages).toEqual(was.pods);
      expect(withoutOurs).not.toEqual([]);
      expect(ok, messages).toBe(Object.values(is.pods).every((keys) => keys.includes('ours')));
      if (mayBeRed(shape)) return;
      expect(ok, messages).toBe(true);
      const distinct = (pairs) =>
        [...new Set(pairs.map(([pod, keys]) => `${pod.split('/').at(-1)} ${keys}`))].sort();
      const workloads = objectsOf(read.text).filter(({ kind }) => /Deployment|DaemonSet/.test(kind));
      expect(distinct(workloads.map((each) => [nameOf(each), keysOf(each)]))).toEqual(
        distinct(Object.entries(was.pods)),
      );
    },
  );
});
