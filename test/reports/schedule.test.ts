import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { dedent, project, tools } from '../support/project.js';
import { root } from '../support/tools.js';
import { deployment, list, node, scheduleIn } from '../commands/schedule/support.js';

function example() {
  const folder = project();
  cpSync(join(root, 'examples/pools'), folder.dir, { recursive: true });
  return folder;
}

const MARKUP = '</script><img src=x onerror="document.title=1">|*a*\u001b[31m';
const withMarkup = () =>
  project({
    'pool.yaml': { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: MARKUP } },
    'apps.yaml': deployment(MARKUP, { nodeSelector: { disk: MARKUP } }),
  });
const MARKUP_INPUTS = ['--nodes', 'pool.yaml', '--manifests', 'apps.yaml'];

describe('text reports', () => {
  it('shows the example as a table with footnotes', () => {
    const { status, stdout, stderr } = example().run(['schedule']);
    expect(status).toBe(1);
    expect(stdout).toContain(
      dedent(`
        COMPONENT  WORKLOAD                     general  infra     gpu
        ingress    Deployment ingress/gateway   no (1)   yes       no (2,1)
        logs       DaemonSet logs/collector     yes      yes       no (2)
        shop       Deployment shop/web          yes      no (3)    no (2)
        shop       Deployment shop/recommender  no (4)   no (3,4)  no (2)

        (1) nodeSelector node-role.kubernetes.io/infra= does not match
        (2) untolerated taint nvidia.com/gpu=present:NoSchedule
        (3) untolerated taint dedicated=infra:NoSchedule
        (4) nodeSelector accelerator=nvidia does not match
      `),
    );
    expect(stdout).toContain(
      '4 workloads on 3 pools: 1 with nowhere to run.\nNot modelled: resources, pod affinity',
    );
    expect(stderr).toContain('the effect is NoSchedule, not NoExecute');
  });

  it('puts the findings in Markdown too', () => {
    const { stdout } = example().run(['schedule', '--format', 'markdown']);
    expect(stdout).toContain('| logs | DaemonSet logs/collector | yes | yes | no (2) |');
    expect(stdout).toMatch(/^- \*\*warning\*\* .*DaemonSet logs\/collector: misses pool "gpu"/m);
  });

  it("keeps users' names as text", () => {
    const folder = withMarkup();
    const print = (format) => folder.run(['schedule', ...MARKUP_INPUTS, '--format', format]);
    expect(Object.values(print('table')).join()).not.toContain('\u001b');
    expect(print('markdown').stdout).toContain('&gt;\\|\\*a\\*');
    expect(print('markdown').stdout).not.toMatch(/<img|\*a\*|;\|/);
    expect(Object.keys(scheduleIn(folder, ...MARKUP_INPUTS).on(MARKUP))).toEqual([MARKUP]);
  });
});

describe.skipIf(!tools.chromium)('the HTML page', () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: tools.chromium, args: ['--disable-quic'] });
  });
  afterAll(() => browser?.close());

  async function open(folder, args = [], options = {}) {
    folder.write({ 'page.html': folder.run(['schedule', '--format', 'html', ...args]).stdout });
    const page = await browser.newPage({ offline: true, ...options });
    const events = [];
    page.on('request', (request) => events.push(request.url()));
    page.on('pageerror', (failure) => events.push(failure.message));
    const url = pathToFileURL(folder.path('page.html')).href;
    await page.goto(url);
    expect(events).toEqual([url]);
    return page;
  }
  const shownNames = async (page) =>
    (await page.locator('tbody tr:visible th').allInnerTexts()).map((text) => text.split(/\s/)[0]);

  it('filters by words, verdict and pool, and spells out the reasons', async () => {
    const page = await open(example());
    await page.getByLabel('Filter workloads').fill('deployment SHOP');
    expect(await shownNames(page)).toEqual(['shop/web', 'shop/recommender']);
    await page.getByLabel('Verdict').selectOption('Nowhere to run');
    expect(await shownNames(page)).toEqual(['shop/recommender']);
    const cell = page.locator('tbody tr:visible td').last();
    expect(await cell.innerText()).toBe('no\nuntolerated taint nvidia.com/gpu=present:NoSchedule');
    await page.getByLabel('Reasons').uncheck();
    expect(await cell.innerText()).toBe('no');

    await page.getByLabel('Filter workloads').clear();
    await page.getByLabel('Verdict').selectOption('Any verdict');
    await page.getByLabel('Pool').selectOption('on infra');
    expect(await shownNames(page)).toEqual(['ingress/gateway', 'logs/collector']);
  });

  it('filters for what a new taint breaks', async () => {
    const page = await open(example(), ['--taint', 'general=spot:NoExecute']);
    await page.getByLabel('Verdict').selectOption('Broken by a new taint');
    expect(await shownNames(page)).toEqual(['logs/collector', 'shop/web']);
  });

  it('shows thousands of rows a part at a time, searches all, and needs no script to show them', async () => {
    const workloads = Array.from({ length: 2000 }, (_, index) => deployment(`app-${index}`));
    const folder = project({ 'nodes.yaml': node('a'), 'apps.json': JSON.stringify(list(workloads)) });
    const args = ['--nodes', 'nodes.yaml', '--manifests', 'apps.json'];
    const page = await open(folder, args);
    await page.getByRole('button', { name: 'Show more' }).click();
    expect(await shownNames(page)).toHaveLength(200);
    await page.getByLabel('Filter workloads').fill('app-1999');
    expect(await shownNames(page)).toEqual(['app-1999']);
    expect(await shownNames(await open(folder, args, { javaScriptEnabled: false }))).toHaveLength(2000);
  });

  it("keeps users' names as text", async () => {
    const page = await open(withMarkup(), MARKUP_INPUTS);
    expect([await page.locator('img').count(), await page.title()]).toEqual([0, 'tolerate schedule']);
    for (const place of ['thead', 'tbody th', 'tbody td', '#findings'])
      expect(await page.locator(place).innerText()).toContain('</script><img src=x');
  });
});
