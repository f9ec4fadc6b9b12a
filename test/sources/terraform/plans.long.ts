// The real OpenTofu and its providers make the plans.

import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { audit, generate } from '../../../src/index.js';
import { INFRA, placements } from '../../support/charts.js';
import { codesOf, enter, failureOf } from '../../support/library.js';
import { tools } from '../../support/project.js';
import { root } from '../../support/tools.js';
import { DEFAULT, lacksTools, listOf, OWN, shopWithWorker } from '../support.js';

const spec = (tolerations = [INFRA]) => ({
  tolerations,
  deploy: [{ terraform: 'infra/plan.json' }],
  components: { apps: { select: 'all' } },
});
const needs = (name) =>
  `terraform {\n  required_providers {\n    ${name} = { source = "registry.terraform.io/hashicorp/${name}" }\n  }\n}\n`;

function makePlan(p) {
  const tofu = (...args) => p.exec(tools.tofu, ['-chdir=infra', ...args]);
  if (!p.exists('infra/.terraform')) tofu('init', `-plugin-dir=${join(dirname(tools.tofu), '../plugins')}`);
  tofu('plan', '-out=plan');
  return p.write({ 'infra/plan.json': tofu('show', '-json', 'plan') });
}

const said = ({ findings }) => findings.map(({ message, fix }) => `${message}\n${fix}`).join('\n');

describe.skipIf(lacksTools || !tools.tofu)('a plan', () => {
  it('takes the example from one pasted line to a green check, and back', async () => {
    const p = enter();
    cpSync(join(root, 'examples/terraform'), p.dir, { recursive: true });
    const hcl = p.read('infra/main.tf');
    const withEnd = (line, more = '') =>
      makePlan(p.write({ 'infra/main.tf': hcl.replace('  ]\n', `    ${line}\n  ]\n${more}`) }));
    makePlan(p);
    const first = await generate();
    const [line] = /file\(".*"\)/.exec(said(first));
    expect([first.ok, said(first)]).toEqual([false, expect.stringContaining('helm_release.ingress')]);

    withEnd(line);
    expect([await generate({ check: true }), await audit()]).toMatchObject([
      { ok: true, upToDate: true },
      { ok: true },
    ]);
    const files = ['infra/ingress-values.yaml', 'generated/apps/ingress/values.yaml'].flatMap((each) => [
      '-f',
      each,
    ]);
    expect(Object.values(placements(p.exec(tools.helm4, ['template', 'charts/ingress', ...files])))).toEqual([
      expect.arrayContaining([INFRA]),
    ]);

    withEnd(line, '  set = [{ name = "controller.tolerations", value = "null" }]\n');
    expect((await generate({ check: true })).ok).toBe(false);

    withEnd(line).write({ 'tolerate.yaml': spec([]) });
    expect((await generate()).ok).toBe(false);
    makePlan(p);
    expect((await generate()).ok).toBe(true);
    withEnd('');
    expect([(await generate()).ok, p.exists('generated/apps')]).toEqual([true, false]);
  });

  const release = (body) =>
    `resource "helm_release" "shop" {\n  chart = "\${path.module}/../../charts/shop"\n${body}\n}\n`;
  const inModule = (body, files = {}) =>
    makePlan(
      enter({
        ...shopWithWorker(),
        ...files,
        'tolerate.yaml': spec(),
        'infra/main.tf': 'module "apps" {\n  source = "./apps"\n}\n',
        'infra/apps/main.tf': `${needs('helm')}resource "terraform_data" "later" {}\n${release(body)}`,
      }),
    );

  it('has each instance in a module, with every kind of set', async () => {
    const p = inModule(`
      for_each = { a = "true", b = "false" }
      name = each.key
      values = [jsonencode(${JSON.stringify(listOf(OWN))})]
      set = [{ name = "worker.enabled", value = each.value }, { name = "host", value = terraform_data.later.id }]
      set_list = [{ name = "zones", value = ["x", "y"] }]`);
    const result = await generate();
    expect(new Set(codesOf(result))).toEqual(new Set(['missing']));
    expect(said(result)).toContain('module.apps.helm_release.shop["a"]');
    expect(['a', 'b'].map((name) => p.yaml(`generated/apps/${name}/values.yaml`))).toEqual([
      { ...listOf(OWN, INFRA), worker: { tolerations: [INFRA] } },
      listOf(OWN, INFRA),
    ]);
  });

  it('lets no sensitive value reach helm, the output or a message', async () => {
    const guard = `{{ if contains "hunter2" (toJson .Values) }}{{ fail (toJson .Values) }}{{ end }}`;
    const p = inModule(
      `name = "shop"\nvalues = [sensitive("token: hunter2")]\nset_sensitive = [{ name = "db.password", value = "hunter2" }]`,
      { 'charts/shop/templates/guard.yaml': guard },
    );
    const result = await generate();
    expect([codesOf(result), p.yaml('generated/apps/shop/values.yaml')]).toEqual([
      ['missing'],
      listOf(DEFAULT, INFRA),
    ]);
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });

  it.each([
    `values = [sensitive(jsonencode(${JSON.stringify(listOf({ key: 'hunter2', operator: 'Exists' }))}))]`,
    'values = [terraform_data.later.id]',
    'set = [{ name = "worker.enabled", value = terraform_data.later.id }]',
  ])('has nothing written over %s', async (body) => {
    const p = inModule(`name = "shop"\n${body}`);
    const result = await generate();
    expect([codesOf(result), p.exists('generated'), JSON.stringify(result).includes('hunter2')]).toEqual([
      ['values-not-read'],
      false,
      false,
    ]);
  });

  it('has a workload in HCL judged, and its blocks printed', async () => {
    const hcl = (blocks) => `${needs('kubernetes')}resource "kubernetes_deployment_v1" "api" {
      metadata { name = "api" }
      spec {
        template {
          metadata {}
          spec {
            container { name = "api" }
            ${blocks}
          }
        }
      }
    }`;
    const pools = { a: { labels: { pool: 'a' }, taints: ['a:NoSchedule'] }, b: { labels: { pool: 'b' } } };
    const p = enter({
      'tolerate.yaml': { ...spec(), pools, runOn: 'a', avoid: 'b' },
      'infra/main.tf': hcl(
        'toleration {\n key = "own"\n operator = "Exists"\n effect = "NoExecute"\n toleration_seconds = 5\n}',
      ),
    });
    makePlan(p);
    const { ok, findings } = await generate();
    const blocks = findings[0].fix.replace(/.*\n/, '');
    expect([ok, blocks]).toEqual([
      false,
      expect.stringMatching(/"own"[^]*"dedicated"[^]*node_selector[^]*NotIn/),
    ]);
    makePlan(p.write({ 'infra/main.tf': hcl(blocks) }));
    expect([await generate(), await audit()]).toMatchObject([
      { ok: true, workloads: [{ name: 'api', status: 'ok' }] },
      { ok: true },
    ]);
  });
});

describe('the JSON of a plan', () => {
  const planOf = (type, after) =>
    JSON.stringify({
      format_version: '1.2',
      planned_values: {},
      resource_changes: [{ address: `${type}.it`, mode: 'managed', type, name: 'it', change: { after } }],
    });

  it.each([
    ['PK\u0003\u0004', 'is a binary plan'],
    ['{"version": 4, "lineage": "hunter2"}', 'is a state'],
    ['{"format_version": "2.0", "planned_values": {}}', 'has the format 2.0'],
    ['{"password": hunter2', 'is not one JSON document'],
  ])('is not %j', async (text, cause) => {
    enter({ 'tolerate.yaml': spec(), 'infra/plan.json': text });
    const { message } = await failureOf(generate());
    expect([message.includes(cause), message.includes('hunter2')], message).toEqual([true, false]);
  });

  it('says that the placement of a named workload is not known yet', async () => {
    const plan = JSON.parse(planOf('kubernetes_manifest', {}));
    plan.resource_changes[0].change.after_unknown = { manifest: true };
    const app = { terraform: { path: 'plan.json', name: 'kubernetes_manifest.it' }, emit: 'in-place' };
    enter({
      'tolerate.yaml': { tolerations: [INFRA], components: { app } },
      'plan.json': JSON.stringify(plan),
    });
    expect((await failureOf(generate())).message).toContain('known only at the apply');
  });

  it.skipIf(lacksTools)('may have the blocks of provider 2', async () => {
    const set = [{ name: 'worker.enabled', value: 'true', type: '' }];
    const p = enter({
      ...shopWithWorker(),
      'tolerate.yaml': spec(),
      'infra/plan.json': planOf('helm_release', {
        name: 'shop',
        chart: '../charts/shop',
        set,
        postrender: [],
        values: null,
      }),
    });
    await generate();
    expect(p.yaml('generated/apps/shop/values.yaml')).toEqual({
      ...listOf(DEFAULT, INFRA),
      worker: { tolerations: [INFRA] },
    });
  });

  it("has an add-on's own entries kept, and is red until it has ours", async () => {
    const planWith = (values) => ({
      'infra/plan.json': planOf('aws_eks_addon', {
        addon_name: 'coredns',
        configuration_values: JSON.stringify(values),
      }),
    });
    const p = enter({ 'tolerate.yaml': spec(), ...planWith({ replicaCount: 3 }) });
    expect(said(await generate())).toContain(
      'set tolerations to yamldecode(file("${path.root}/../generated/apps/coredns/values.yaml")).tolerations',
    );
    const values = p.yaml('generated/apps/coredns/values.yaml');
    expect(values.tolerations.map(({ key }) => key)).toEqual([
      'CriticalAddonsOnly',
      'node-role.kubernetes.io/control-plane',
      'dedicated',
    ]);
    p.write(planWith(values));
    expect(await generate({ check: true })).toMatchObject({ ok: true, workloads: [{ status: 'written' }] });
  });
});
