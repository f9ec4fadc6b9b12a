import { describe, expect, it } from 'vitest';
import { helmProject, placements } from '../support/charts.js';
import { helms, tools } from '../support/project.js';
import { traps } from './traps.js';

describe.each(helms)('with helm $major', ({ helm }) => {
  it.skipIf(!helm || !tools.kustomize).each(Object.entries(traps))('%s', (_, trap) => {
    const { files, settings, component, flags = [], pods, values, patched = {}, says = '' } = trap;
    const repo = helmProject(files, { helm, settings, component });
    const { status, stderr } = repo.run(['generate']);
    const short = Object.keys(patched);
    const expected = short.length > 0 || /helm\.paths: \{|changes nothing/.test(stderr) ? 1 : 0;
    expect({ status, stderr }).toMatchObject({ status: expected });
    for (const text of [says].flat()) expect(stderr).toContain(text);
    const render = repo.template(...flags);
    expect(placements(render)).toEqual(pods);
    if (!says.includes('helm.paths')) expect(stderr).not.toContain('reaches no pod');
    if (values) expect(repo.values()).toEqual(values);

    expect(stderr.match(/(?<=(?:reaches|cannot give) [A-Z]\w+ )[\w-]+/g) ?? []).toEqual(short.toSorted());
    expect(repo.exists('generated/app/post-render')).toBe(short.length > 0);
    expect(repo.run(['verify']).status).toBe(expected);
    if (short.length === 0) return;
    repo.write({
      'render.yaml': render,
      'kustomization.yaml': { resources: ['render.yaml'], components: ['generated/app/post-render'] },
    });
    expect(placements(repo.exec(tools.kustomize, ['build', '.']))).toEqual({ ...pods, ...patched });
  });
});
