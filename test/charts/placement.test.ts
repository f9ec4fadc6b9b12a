import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { affinity, expression } from '../commands/schedule/support.js';
import { built, deploy, helmRelease, lacksTools, settle, SETTLED } from '../sources/support.js';
import { chart, from, placements, pod } from '../support/charts.js';
import { enter } from '../support/library.js';
import { kustomization } from '../support/objects.js';
import { tools } from '../support/project.js';

const pools = { a: { labels: { pool: 'a' }, taints: ['a:NoSchedule'] }, b: { labels: { pool: 'b' } } };
const SSD = expression('disk', 'In', 'ssd');
const A_OR_B = expression('pool', 'In', 'a', 'b');
const OURS = affinity(A_OR_B).affinity;
const TOLERATIONS = from('.Values.tolerations');
const PASSED = `${TOLERATIONS}\n${from('.Values.affinity', 'affinity')}`;
const SELECTED = `${PASSED}\n${from('.Values.nodeSelector', 'nodeSelector')}`;
const spread = (app) => ({
  podAntiAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: [
      { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app } } },
    ],
  },
});
const orBuiltIn = (rules) =>
  `${TOLERATIONS}\naffinity: {{ if .Values.affinity }}{{ toJson .Values.affinity }}{{ else }} ${JSON.stringify(rules)}{{ end }}`;

/** Generates for a chart with one Deployment for each of `pods`, and renders it with the values. */
async function generated({ pods, values, mine = {}, app = { runOn: ['a', 'b'] } }) {
  const templates = Object.fromEntries(Object.entries(pods).map(([name, lines]) => [name, pod(name, lines)]));
  const p = enter({
    ...chart('chart', { values, templates }),
    'mine.yaml': mine,
    'tolerate.yaml': {
      pools,
      components: { app: { helm: { chart: 'chart', values: 'mine.yaml' }, ...app } },
    },
  });
  const { findings } = await generate();
  const files = ['mine.yaml', 'generated/app/values.yaml'].flatMap((file) => ['-f', file]);
  const text = p.exec(tools.helm4, ['template', 'app', './chart', ...files]);
  return {
    said: findings.filter(({ code }) => code === 'unreached').map(({ message }) => message),
    fixes: findings.filter(({ code }) => code === 'unreached').map(({ fix }) => fix),
    values: p.yaml('generated/app/values.yaml'),
    affinity: placements(text, 'affinity'),
    nodeSelector: placements(text, 'nodeSelector'),
  };
}

describe.skipIf(lacksTools)("a chart's affinity", () => {
  it('keeps the default rules without repeating those that Helm merges', async () => {
    const values = { affinity: { ...affinity(SSD).affinity, ...spread('web') } };
    const result = await generated({ pods: { web: PASSED }, values });
    const terms = affinity({
      matchExpressions: [...SSD.matchExpressions, ...A_OR_B.matchExpressions],
    }).affinity;
    expect([result.affinity.web, result.values.affinity]).toEqual([{ ...terms, ...spread('web') }, terms]);
  });

  it.each([
    ['the template falls back on', orBuiltIn(spread('web')), { affinity: {} }],
    [
      'a string holds',
      `${TOLERATIONS}\naffinity:\n  {{- tpl .Values.affinity . | nindent 8 }}`,
      { affinity: JSON.stringify(spread('web'), null, 1) },
    ],
  ])('repeats the anti-affinity that %s', async (_, web, values) => {
    expect((await generated({ pods: { web }, values })).affinity.web).toEqual({ ...OURS, ...spread('web') });
  });

  it('is left out where one value would switch off the rules of two pods', async () => {
    const result = await generated({ pods: { db: orBuiltIn(spread('db')), web: orBuiltIn(spread('web')) } });
    expect(result.affinity).toEqual({ db: spread('db'), web: spread('web') });
    expect(result.said[0]).toContain(
      'Deployment db gets its tolerations, but values cannot give it the affinity that it wants: affinity is shared with pods',
    );
  });

  it('is left out where a preference would cost two pods their own terms', async () => {
    const [db, web] = ['ssd', 'hdd'].map((disk) => affinity(expression('disk', 'In', disk)).affinity);
    const app = { runOn: ['a', 'b'], prefer: 'a' };
    const result = await generated({ pods: { db: orBuiltIn(db), web: orBuiltIn(web) }, app });
    expect(result.affinity).toEqual({ db, web });
    expect(result.said[0]).toContain('which lost its required node affinity');
  });

  it('keeps the placeholders in what it repeats', async () => {
    const [name, disk] = ['{{ .Release.Name }}', expression('disk', 'In', '${DISK}')];
    const release = helmRelease({ releaseName: '${APP}', values: { db: affinity(disk) } });
    const templates = {
      web: pod('web', orBuiltIn(spread(name))),
      db: pod('db', `${TOLERATIONS}\n${from('.Values.db.affinity', 'affinity')}`),
    };
    const p = enter({
      ...chart('charts/shop', { templates }),
      'release.yaml': release,
      'tolerate.yaml': {
        pools: { ...pools, c: { labels: { rack: 'c' } } },
        vars: { APP: 'till', DISK: 'ssd' },
        components: { app: { flux: 'release.yaml', emit: 'in-place', runOn: ['a', 'c'] } },
      },
    });
    expect((await settle()).outcome).toEqual(SETTLED);
    const { values } = p.yaml('release.yaml').spec;
    expect(values.affinity).toMatchObject(spread('${APP}'));
    expect(JSON.stringify(values.db).match(/\$\{DISK\}|ssd/g)).toEqual(['${DISK}', '${DISK}']);
  });

  it('is set through a value that takes only the node affinity', async () => {
    const web = `${TOLERATIONS}\naffinity: {nodeAffinity: {{ toJson .Values.nodeAffinity }} }`;
    expect((await generated({ pods: { web }, values: { nodeAffinity: {} } })).affinity.web).toEqual(OURS);
  });
});

describe.skipIf(lacksTools)("a chart's nodeSelector", () => {
  const OLD = { nodeSelector: { pool: 'old' } };
  const LINUX = { nodeSelector: { os: 'linux' } };
  const app = { runOn: ['a', 'b'], nodeSelector: { pool: null } };

  it.each([
    ["the chart's key", { values: { nodeSelector: { pool: 'old', os: 'linux' } }, app }, { os: 'linux' }],
    ["the user's only key", { mine: OLD, app }, {}],
    [
      'a key for its new value',
      { values: LINUX, mine: OLD, app: { ...app, runOn: 'a' } },
      { os: 'linux', pool: 'a' },
    ],
  ])('loses %s', async (_, given, selector) => {
    const { nodeSelector, said } = await generated({ pods: { web: SELECTED }, ...given });
    expect([nodeSelector.web, said]).toEqual([selector, []]);
  });

  it('is not given a null that Helm would leave in the pod', async () => {
    const { nodeSelector, said, fixes } = await generated({
      pods: { web: SELECTED },
      values: LINUX,
      mine: OLD,
      app,
    });
    expect(nodeSelector.web).toEqual({ os: 'linux', pool: 'old' });
    expect(said[0]).toContain(
      'gets its tolerations and affinity, but values cannot give it the nodeSelector',
    );
    expect(fixes[0]).toContain('if your own values set the nodeSelector key that is to go, delete it there');
  });

  it('is named where only tolerations arrive', async () => {
    expect((await generated({ pods: { web: TOLERATIONS }, app: { runOn: 'a' } })).said).toEqual([
      'Deployment web gets its tolerations, but no value reaches its nodeSelector. It needs a patch by a post-renderer',
    ]);
  });

  it.each(['component', 'in-place'])('goes from a HelmRelease, as %s', async (emit) => {
    const p = enter({
      ...chart('charts/shop', { templates: { web: pod('web', SELECTED) } }),
      ...kustomization('apps', [helmRelease({ values: OLD })]),
      ...deploy('apps', emit === 'in-place' ? { components: [] } : {}),
      'tolerate.yaml': { pools, components: { app: { flux: 'apps', via: 'deploy', emit, ...app } } },
    });
    expect((await settle()).outcome).toEqual(SETTLED);
    p.write({ 'deployed.yaml': built(p, 'deploy').spec.values });
    const text = p.exec(tools.helm4, ['template', 'shop', './charts/shop', '-f', 'deployed.yaml']);
    expect([placements(text, 'nodeSelector').web, placements(text, 'affinity').web]).toEqual([{}, OURS]);
  });
});
