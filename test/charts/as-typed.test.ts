import { describe, expect, it } from 'vitest';
import { chart, helmProject, placements, pod } from '../support/charts.js';
import { tools } from '../support/project.js';

const rendered = (entry) => `tolerations:\n{{- range .Values.tolerations }}\n${entry}\n{{- end }}`;
const DEFAULTING = rendered(
  '- {key: {{ .key }}, operator: Exists, effect: {{ .effect | default "NoSchedule" }}}',
);
const TEMPLATING = 'tolerations: {{ tpl (toJson .Values.tolerations) . }}';
const RENAMING = rendered('- {{ toJson (merge (dict "key" (.key | replace "short" "long")) .) }}');
const FILTERING = rendered('{{- if ne .key "off" }}\n- {{ toJson . }}\n{{- end }}');

const WANTED = { key: 'wanted', operator: 'Exists', effect: 'NoSchedule' };

function inPlace(placement, mine, layer) {
  const files = chart('chart', { values: { tolerations: [] }, templates: { web: pod('web', placement) } });
  const options = { component: { emit: 'in-place', ...layer }, spec: { tolerations: [WANTED] } };
  return helmProject({ ...files, 'mine.yaml': mine }, options);
}

const keysOnPod = (repo) => placements(repo.template()).web.map(({ key }) => key);

describe.skipIf(!tools.helm4)("the user's entry in a values file that is edited in place", () => {
  it.each([
    ['fills in its defaults', DEFAULTING, 'own', ['own']],
    ['expands it as a template', TEMPLATING, '"{{ .Release.Name }}"', ['app']],
    ['renames it', RENAMING, 'short', ['long']],
    ['leaves it out', FILTERING, '"off"', []],
  ])('stays as typed when the chart %s', (_, placement, key, keys) => {
    const mine = `tolerations:\n  - key: ${key} # mine\n    operator: Exists\n`;
    const repo = inPlace(placement, mine);
    expect([repo.run(['generate']).status, repo.run(['generate', '--check']).status]).toEqual([0, 0]);
    expect(repo.read('mine.yaml').startsWith(mine)).toBe(true);
    expect(keysOnPod(repo)).toEqual([...keys, 'wanted']);
    repo.write({ 'tolerate.yaml': { ...repo.yaml('tolerate.yaml'), tolerations: [] } }).run(['generate']);
    expect(repo.read('mine.yaml')).toBe(mine);
  });

  it.each([
    [{ remove: ['old'] }, ['own', 'wanted']],
    [{ mode: 'replace', tolerations: [{ ...WANTED, key: 'new' }] }, ['new']],
  ])('goes on %j, though the chart fills in its defaults', (layer, keys) => {
    const repo = inPlace(DEFAULTING, 'tolerations:\n  - key: old\n  - key: own\n', layer);
    repo.run(['generate']);
    expect(keysOnPod(repo)).toEqual(keys);
  });
});
