import { chart, configMap, exists, from, INFRA, pod } from '../support/charts.js';

const [OWN, OTHER] = [exists('own'), exists('other')];
const listOf = (path) => `{{- range ${path} }}\n- {{ toJson . }}\n{{- end }}`;
const only = (name, layer) => ({ workloads: [{ match: { name }, ...layer }] });

/**
 * One small chart for each way in which real ones hide or lose tolerations. `pods` is what a plain render
 * must show with the generated values, `patched` the pods left to post-render/, and `says` parts of stderr.
 */
export const traps = {
  'hooks, CronJobs and test Pods, four keys deep': {
    files: chart('chart', {
      values: { web: { hooks: { patch: { tolerations: [] } } }, nightly: { tolerations: [] }, test: {} },
      templates: {
        hook: pod('hook', from('.Values.web.hooks.patch.tolerations'), { kind: 'Job', hook: 'pre-install' }),
        nightly: pod('nightly', from('.Values.nightly.tolerations'), { kind: 'CronJob' }),
        test: pod('test', from('.Values.test.tolerations'), { kind: 'Pod', hook: 'test' }),
      },
    }),
    pods: { hook: [INFRA], nightly: [INFRA], test: [INFRA] },
  },
  'a Job that only an upgrade renders, behind a password that it would look up': {
    files: chart('chart', {
      values: { migrate: { tolerations: [OWN] }, password: '' },
      templates: {
        migrate: `{{- if .Release.IsUpgrade }}\n${pod('migrate', from('.Values.migrate.tolerations'), { kind: 'Job', hook: 'pre-upgrade' })}{{- end }}`,
        'NOTES.txt': `{{ if and .Release.IsUpgrade (not .Values.password) }}{{ fail "add --set password=$OLD" }}{{ end }}`,
      },
    }),
    flags: ['--is-upgrade', '--set=password=x'],
    pods: { migrate: [OWN, INFRA] },
  },
  "chart defaults and the user's values": {
    files: {
      ...chart('chart', {
        values: { a: { tolerations: [OWN] }, b: { tolerations: [OWN] } },
        templates: { a: pod('a', from('.Values.a.tolerations')), b: pod('b', from('.Values.b.tolerations')) },
      }),
      'mine.yaml': { b: { tolerations: [OTHER] } },
    },
    pods: { a: [OWN, INFRA], b: [OTHER, INFRA] },
  },
  'a global list that a specific path would hide': {
    files: {
      ...chart('chart', {
        values: { global: { tolerations: [] }, a: { tolerations: [] } },
        templates: { a: pod('a', from('(.Values.a.tolerations | default .Values.global.tolerations)')) },
      }),
      'mine.yaml': { global: { tolerations: [OWN] } },
    },
    pods: { a: [OWN, INFRA] },
  },
  "a template's own fallback": {
    files: chart('chart', {
      templates: {
        a: pod(
          'a',
          `tolerations: {{ .Values.tolerations | default (fromJsonArray \`${JSON.stringify([OWN])}\`) | toJson }}`,
        ),
      },
    }),
    pods: { a: [OWN, INFRA] },
  },
  'an empty list that turns back into the fallback': {
    files: chart('chart', {
      templates: {
        a: pod(
          'a',
          `tolerations: {{ .Values.tolerations | default (fromJsonArray \`${JSON.stringify([OWN])}\`) | toJson }}`,
        ),
      },
    }),
    component: { mode: 'replace' },
    pods: { a: [OWN] },
    patched: { a: [] },
  },
  'entries fixed in the template, one of them ours': {
    files: chart('chart', {
      values: { tolerations: [] },
      templates: { a: pod('a', `tolerations:\n- ${JSON.stringify(OWN)}\n${listOf('.Values.tolerations')}`) },
    }),
    component: { tolerations: [OWN] },
    pods: { a: [OWN, INFRA] },
    values: { tolerations: [INFRA] },
  },
  'lists that are joined, where the empty one is used': {
    files: chart('chart', {
      values: { tolerations: [OWN], extraTolerations: [] },
      templates: { a: pod('a', from('(concat .Values.tolerations .Values.extraTolerations)')) },
    }),
    pods: { a: [OWN, INFRA] },
    values: { extraTolerations: [INFRA] },
  },
  'a joined global that is the only path of one pod': {
    files: chart('chart', {
      values: { global: { tolerations: [OWN] }, a: { tolerations: [] } },
      templates: {
        a: pod('a', from('(concat .Values.global.tolerations .Values.a.tolerations)')),
        b: pod('b', from('.Values.global.tolerations')),
      },
    }),
    pods: { a: [OWN, INFRA], b: [OWN, INFRA] },
    values: { global: { tolerations: [OWN, INFRA] } },
  },
  'a fallback inside a join': {
    files: chart('chart', {
      values: { shared: { tolerations: [OWN] }, a: { extraTolerations: [], tolerations: [] } },
      templates: {
        a: pod(
          'a',
          from(
            '(concat (default .Values.shared.tolerations .Values.a.tolerations) .Values.a.extraTolerations)',
          ),
        ),
      },
    }),
    pods: { a: [OWN, INFRA] },
  },
  'a removal from one of two joined lists': {
    files: chart('chart', {
      values: { tolerations: [OWN, OTHER], extraTolerations: [] },
      templates: { a: pod('a', from('(concat .Values.tolerations .Values.extraTolerations)')) },
    }),
    component: { remove: ['own'] },
    pods: { a: [OTHER, INFRA] },
  },
  'a global that outranks the specific paths': {
    files: chart('chart', {
      values: { global: { tolerations: [] }, a: { tolerations: [OWN] }, b: { tolerations: [OTHER] } },
      templates: Object.fromEntries(
        ['a', 'b'].map((name) => [
          name,
          pod(name, from(`(coalesce .Values.global.tolerations .Values.${name}.tolerations)`)),
        ]),
      ),
    }),
    pods: { a: [OWN, INFRA], b: [OTHER, INFRA] },
  },
  'one path for pods that want different lists': {
    files: chart('chart', {
      values: { tolerations: [] },
      templates: { a: pod('a', from('.Values.tolerations')), b: pod('b', from('.Values.tolerations')) },
    }),
    component: only('b', { tolerations: [OTHER] }),
    pods: { a: [INFRA], b: [INFRA] },
    patched: { b: [INFRA, OTHER] },
    says: 'Deployment b what it wants: tolerations is shared with pods for which the spec asks something else',
  },
  'one path for a pod that tolerates everything and one that does not': {
    files: chart('chart', {
      values: { tolerations: [] },
      templates: {
        a: pod('a', `tolerations:\n- operator: Exists\n${listOf('.Values.tolerations')}`),
        b: pod('b', from('.Values.tolerations')),
      },
    }),
    pods: { a: [{ operator: 'Exists' }, INFRA], b: [INFRA] },
  },
  'a skipped pod that falls back on the path of another, and can be shielded': {
    files: chart('chart', {
      values: { tolerations: [OWN], b: { tolerations: [] } },
      templates: {
        a: pod('a', from('.Values.tolerations')),
        b: pod('b', from('(default .Values.tolerations .Values.b.tolerations)')),
      },
    }),
    component: only('b', { skip: true }),
    pods: { a: [OWN, INFRA], b: [OWN] },
  },
  'a skipped pod that falls back on the path of another, and cannot be shielded': {
    files: chart('chart', {
      values: { tolerations: [], b: { tolerations: [] } },
      templates: {
        a: pod('a', from('.Values.tolerations')),
        b: pod('b', from('(default .Values.tolerations .Values.b.tolerations)')),
      },
    }),
    component: only('b', { skip: true }),
    pods: { a: [], b: [] },
    patched: { a: [INFRA] },
  },
  'subcharts: aliased twice, and reading a global': {
    files: {
      ...chart('chart', {
        dependencies: ['left', 'right'].map((alias) => ({ name: 'db', version: '1.0.0', alias })),
      }),
      ...chart('chart/charts/db', {
        values: { tolerations: [OWN] },
        templates: { db: pod('{{ .Chart.Name }}', from('.Values.tolerations')) },
      }),
      ...chart('chart/charts/cache', {
        templates: { cache: pod('cache', from('.Values.global.tolerations')) },
      }),
    },
    pods: { left: [OWN, INFRA], right: [OWN, INFRA], cache: [INFRA] },
  },
  'a map of pods that the user names, read through a library': {
    files: {
      ...chart('chart', { values: { apps: {} }, templates: { all: '{{ include "lib.all" . }}' } }),
      ...chart('chart/charts/lib', {
        type: 'library',
        templates: {
          '_all.tpl': `{{- define "lib.all" }}{{ range $name, $app := .Values.apps }}\n---\n${pod('{{ $name }}', from('(get (default dict $app.pod) "tolerations")'))}{{ end }}{{ end }}`,
        },
      }),
      'mine.yaml': { apps: { 'web.v2': { queue: 'a' }, worker: { pod: { tolerations: [OWN] } } } },
    },
    pods: { 'web.v2': [INFRA], worker: [OWN, INFRA] },
  },
  'paths that only a template mentions: by index, by dig, and from the dot': {
    files: chart('chart', {
      values: { 'my-app': {}, jobs: { label: 'x' } },
      templates: {
        a: pod('a', from('(index .Values "my-app" "tolerations")')),
        b: pod('b', from('(dig "deep" "tolerations" list .Values.AsMap)')),
        c: `{{- with .Values.jobs }}\n${pod('c', from('.tolerations'))}{{- end }}`,
      },
    }),
    pods: { a: [INFRA], b: [INFRA], c: [INFRA] },
  },
  'a path that only the schema mentions, and one with another name': {
    files: chart('chart', {
      values: { extras: { dnsPolicy: 'Default' }, allowed: [] },
      schema: {
        properties: { extras: { $ref: '#/$defs/extras' } },
        $defs: { extras: { properties: { tolerations: { type: 'array' } } } },
      },
      templates: {
        a: pod(
          'a',
          '{{- range $key, $value := .Values.extras }}\n{{ $key }}: {{ toJson $value }}\n{{- end }}',
        ),
        b: pod('b', from('.Values.allowed')),
      },
    }),
    pods: { a: [INFRA], b: [INFRA] },
  },
  'charts that want a string': {
    files: chart('chart', {
      values: { a: { tolerations: `- ${JSON.stringify(OWN)}\n` }, b: { tolerations: null } },
      templates: {
        a: pod('a', 'tolerations: {{- tpl .Values.a.tolerations . | nindent 6 }}'),
        b: pod(
          'b',
          '{{- with .Values.b.tolerations }}\ntolerations: {{- . | trim | nindent 6 }}\n{{- end }}',
        ),
      },
    }),
    pods: { a: [OWN, INFRA], b: [INFRA] },
  },
  'a custom resource': {
    files: chart('chart', {
      values: { metrics: { tolerations: [] } },
      templates: {
        a: 'apiVersion: monitoring.coreos.com/v1\nkind: Prometheus\nmetadata: {name: a}\nspec:\n  tolerations: {{ toJson .Values.metrics.tolerations }}\n',
      },
    }),
    pods: { a: [INFRA] },
  },
  'maps that are copied whole, and name no field': {
    files: chart('chart', {
      values: { db: { affinity: { topologyKey: 'zone' } }, more: {} },
      templates: {
        a: 'apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: a}\nspec:\n  {{- with .Values.db.affinity }}\n  affinity: {{ toJson . }}\n  {{- end }}\n',
        b: pod('b', '{{- with .Values.more }}{{ toYaml . | nindent 6 }}{{ end }}'),
      },
    }),
    pods: { a: [], b: [INFRA] },
    values: { db: { affinity: { tolerations: [INFRA] } }, more: { tolerations: [INFRA] } },
  },
  'maps that are copied or merged at another level than the pod spec': {
    files: chart('chart', {
      values: { db: { instances: 1 }, web: { overlay: {} } },
      templates: {
        a: 'apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: a}\nspec:\n  a: 1\n  b: 2\n  c: 3\n  d: 4\n{{ toYaml .Values.db | indent 2 }}\n',
        '_over.tpl': `{{ define "base" }}${pod('b')}{{ end }}{{ define "over" }}{{ merge (include "base" . | fromYaml) .overlay | toYaml }}{{ end }}`,
        b: '{{ include "over" .Values.web }}',
      },
    }),
    pods: { a: [], b: [INFRA] },
    values: {
      db: { affinity: { tolerations: [INFRA] } },
      web: { overlay: { spec: { template: { spec: { tolerations: [INFRA] } } } } },
    },
  },
  'a spec that is copied whole from each item of a map': {
    files: chart('chart', {
      values: { databases: { a: { clusterSpec: { instances: 1 } } } },
      templates: {
        all: '{{- range $name, $each := .Values.databases }}\napiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: {{ $name }}}\nspec: {{ toJson $each.clusterSpec }}\n{{- end }}',
      },
    }),
    pods: { a: [] },
    values: { databases: { a: { clusterSpec: { affinity: { tolerations: [INFRA] } } } } },
  },
  'a list that would take a map by its indentation': {
    files: chart('chart', {
      templates: {
        a: pod('a', '{{- with .Values.extraVolumes }}\nvolumes:\n{{- toYaml . | nindent 6 }}\n{{- end }}'),
      },
    }),
    pods: { a: [] },
    values: {},
    patched: { a: [INFRA] },
  },
  'a strict schema, a dead path and a pod that is covered already': {
    files: chart('chart', {
      values: { tolerations: [], node: { all: true, tolerations: [] } },
      schema: { additionalProperties: false, properties: { tolerations: { type: 'array' }, node: {} } },
      templates: {
        a: pod('a', from('(.Values.tolerations | default (.Values.legacy).tolerations)')),
        node: pod(
          'node',
          `{{- if .Values.node.all }}\ntolerations: [{operator: Exists}]\n{{- else }}${from('.Values.node.tolerations')}\n{{- end }}`,
          { kind: 'DaemonSet' },
        ),
      },
    }),
    pods: { a: [INFRA], node: [{ operator: 'Exists' }] },
    values: { tolerations: [INFRA] },
  },
  'broken paths: bad indentation, a wrong depth, an object in the schema, a key twice': {
    files: chart('chart', {
      values: { good: {}, indent: {}, depth: {}, object: {}, twice: {} },
      schema: { properties: { object: { properties: { tolerations: { type: 'object' } } } } },
      templates: {
        good: pod('good', from('.Values.good.tolerations')),
        indent: pod(
          'indent',
          '{{- with .Values.indent.tolerations }}\ntolerations: {{ toYaml . }}\n{{- end }}',
        ),
        depth: `${pod('depth')}{{- with .Values.depth.tolerations }}\n  tolerations: {{ toJson . }}\n{{- end }}`,
        object: pod('object', from('.Values.object.tolerations')),
        twice: pod('twice', `tolerations: [${JSON.stringify(OWN)}]\n${from('.Values.twice.tolerations')}`),
      },
    }),
    pods: { good: [INFRA], indent: [], depth: [], object: [], twice: [OWN] },
    values: { good: { tolerations: [INFRA] } },
    patched: { indent: [INFRA], depth: [INFRA], object: [INFRA], twice: [OWN, INFRA] },
    says: [
      'indent.tolerations makes the chart fail to render',
      'depth.tolerations lands at Deployment depth spec.tolerations',
      "object.tolerations is refused by the chart's schema",
      'twice.tolerations makes the chart render Deployment twice spec.template.spec.tolerations twice',
    ],
  },
  'a template that drops the quotes from "true"': {
    files: chart('chart', {
      values: { a: { tolerations: [] }, b: { tolerations: [] } },
      templates: {
        a: pod(
          'a',
          'tolerations:\n{{- range .Values.a.tolerations }}\n- {key: {{ .key }}, operator: {{ .operator }}, value: {{ .value }}, effect: {{ .effect }}}\n{{- end }}',
        ),
        b: pod('b', from('.Values.b.tolerations')),
      },
    }),
    component: { mode: 'replace', tolerations: ['spot=true:NoSchedule'] },
    pods: { a: [], b: [{ ...INFRA, key: 'spot', value: 'true' }] },
    patched: { a: [{ ...INFRA, key: 'spot', value: 'true' }] },
  },
  'a path that also changes something else': {
    files: chart('chart', {
      values: { tolerations: [] },
      templates: {
        a: pod('a', `${from('.Values.tolerations')}\nhostNetwork: {{ not (empty .Values.tolerations) }}`),
      },
    }),
    pods: { a: [] },
    patched: { a: [INFRA] },
    says: 'tolerations also changes Deployment a spec.template.spec.hostNetwork',
  },
  'random secrets, and a checksum of the values': {
    files: chart('chart', {
      values: { tolerations: [] },
      templates: {
        secret: configMap('secret', 'x{{ randAlphaNum 20 }}'),
        a: pod('a', from('.Values.tolerations'), {
          annotations: { sum: 'x{{ toYaml .Values | sha256sum }}' },
        }),
      },
    }),
    pods: { a: [INFRA] },
    says: 'a hash of the values changes with them, in Deployment a metadata.annotations.sum',
  },
  'documents and arguments in a random order': {
    files: chart('chart', {
      values: { tolerations: [] },
      templates: {
        all: `{{- range splitList "" (shuffle "abcd") }}\n---\n${pod('{{ . }}', `${from('$.Values.tolerations')}\nreadinessGates: {{ splitList "" (shuffle "ab") | toJson }}`)}{{- end }}`,
      },
    }),
    pods: { a: [INFRA], b: [INFRA], c: [INFRA], d: [INFRA] },
  },
  'a path inside a list': {
    files: chart('chart', {
      values: { workers: [{ name: 'a', token: 'hunter2' }] },
      templates: {
        all: `{{- range .Values.workers }}\n---\n${pod('{{ .name }}', from('.tolerations'))}{{- end }}`,
      },
    }),
    pods: { a: [] },
    values: {},
    patched: { a: [INFRA] },
    says: 'workers[0].tolerations is inside a list',
  },
  'a path inside a list, which `paths` names': {
    files: chart('chart', {
      values: { workers: [{ name: 'a', tolerations: [OWN] }] },
      templates: {
        all: `{{- range .Values.workers }}\n---\n${pod('{{ .name }}', from('.tolerations'))}{{- end }}`,
      },
    }),
    settings: { paths: ['workers[0].tolerations'] },
    pods: { a: [OWN, INFRA] },
    values: { workers: [{ name: 'a', tolerations: [OWN, INFRA] }] },
  },
  'a setting from which an operator makes pods': {
    files: chart('chart', {
      values: { tolerations: [], config: { taintToleration: null } },
      templates: {
        a: pod('a', from('.Values.tolerations')),
        config: configMap('config', '{{ .Values.config.taintToleration | quote }}'),
      },
    }),
    pods: { a: [INFRA] },
    values: { tolerations: [INFRA] },
    component: { runTimePods: 'name' },
    says: 'add to helm.paths: {path: config.taintToleration, as: taints}',
  },
  'settings that `paths` names, in each spelling': {
    files: chart('chart', {
      values: { tolerations: [], taints: 'own:NoSchedule', json: '', yaml: '' },
      templates: {
        a: pod('a', from('.Values.tolerations')),
        config: configMap('config', '{{ print .Values.taints .Values.json .Values.yaml | quote }}'),
      },
    }),
    settings: { paths: ['taints', 'json', 'yaml'].map((as) => ({ path: as, as })) },
    pods: { a: [INFRA] },
    values: {
      tolerations: [INFRA],
      taints: 'own:NoSchedule;dedicated=infra:NoSchedule',
      json: JSON.stringify([INFRA]),
      yaml: '- key: dedicated\n  operator: Equal\n  value: infra\n  effect: NoSchedule\n',
    },
  },
  'a declared path that goes nowhere': {
    files: chart('chart', {
      values: { a: { tolerations: [] } },
      templates: { a: pod('a', from('.Values.a.tolerations')) },
    }),
    settings: { paths: ['tolerations'] },
    pods: { a: [INFRA] },
    says: 'the value tolerations changes nothing that this chart renders',
  },
};
