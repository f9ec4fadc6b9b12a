import { expect, it } from 'vitest';
import { readsOf } from '../../src/charts/candidates/uses.js';
import { formatPath } from '../../src/kube/path.js';

it.each([
  ['{{ with .Values.a }}{{ toYaml .list }}{{ end }}', 'a.list'],
  ['{{ range $name, $each := $.Values.a }}{{ $each.list }}{{ end }}', 'a[*].list'],
  ['{{ $b := (.Values.a).b }}{{ with $b.c }}{{ end }}{{ $b.list }}', 'a.b.list'],
  ['{{ with .Values.a }}{{ with .b }}{{ else }}{{ .list }}{{ end }}{{ end }}', 'a.list'],
  ['{{ if .Values.on }}{{ else if .Values.other }}{{ .Values.list }}{{ end }}', 'list if on, other'],
  ['{{ if .Values.on }}{{/* end .Values.list */}}{{ end }}{{ .Values.list }}', 'list'],
])('follows %s', (text, expected) => {
  const reads = readsOf(text).filter(({ path }) => path.at(-1) === 'list');
  expect(
    reads.map(({ path, conditions }) =>
      [formatPath(path), conditions.map(formatPath).join(', ')].filter(Boolean).join(' if '),
    ),
  ).toEqual([expected]);
});
