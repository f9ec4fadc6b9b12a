import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { containers, deployment, list, node, scheduleIn } from '../../commands/schedule/support.js';
import { project, tools } from '../../support/project.js';
import { cluster, example, MARKUP_INPUTS, withMarkup } from './support.js';

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 800 };
const PATIENCE = { timeout: 30_000 };
const TAINTS = ['--taint', 'arm64=arch=arm:NoSchedule', '--taint', 'batch=drain:NoExecute'];

describe.skipIf(!tools.chromium)('the HTML page', () => {
  let browser, large, failures;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: tools.chromium, args: ['--disable-quic'] });
    large = cluster(400);
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(failures).toEqual([]);
  });
  afterAll(() => browser?.close());

  async function open({ folder, args = [] }, options = {}) {
    folder.write({ 'page.html': folder.run(['schedule', '--format', 'html', ...args]).stdout });
    const page = await browser.newPage({ offline: true, viewport: DESKTOP, ...options });
    const requests = [];
    failures = [];
    page.on('request', (request) => requests.push(request.url()));
    page.on('pageerror', (failure) => failures.push(failure.message));
    const url = pathToFileURL(folder.path('page.html')).href;
    await page.goto(url);
    expect(requests).toEqual([url]);
    return page;
  }

  const shownNames = (page) =>
    page
      .locator('tbody')
      .evaluate((body) =>
        [...body.querySelectorAll('b')]
          .filter((each) => each.checkVisibility())
          .map((each) => each.textContent),
      );

  /** The text of those that a reader sees: on the screen, and under no pinned heading. */
  const inView = (page, selector) =>
    page.locator(selector).evaluateAll((elements) =>
      elements
        .filter((element) => {
          const { left, right, top, bottom } = element.getBoundingClientRect();
          const isAt = (x) => element.contains(document.elementFromPoint(x, (top + bottom) / 2));
          return isAt(left + 3) && isAt(right - 3);
        })
        .map(({ textContent }) => textContent),
    );

  const type = (page, words) => page.getByLabel('Filter workloads').fill(words);
  const chooseVerdict = (page, label) => page.getByLabel('Verdict').selectOption({ label });
  const choosePool = (page, name) => page.getByLabel('Pool', { exact: true }).selectOption(`on ${name}`);
  const namesWhere = ({ workloads }, holds) =>
    workloads.filter(holds).map(({ namespace, name }) => `${namespace}/${name}`);

  it('keeps its filters in the address, and has a title of its own', async () => {
    const page = await open(large);
    await type(page, 'api &');
    await choosePool(page, 'infra');
    await type(page, 'api');
    await page.getByRole('link', { name: '12 pools' }).click();
    await page.waitForURL(/#words=api&pool=infra$/);
    const other = await browser.newPage();
    await other.goto(page.url());
    expect([await other.getByLabel('Filter workloads').inputValue(), await shownNames(other)]).toEqual([
      'api',
      await shownNames(page),
    ]);
    expect(await page.title()).toMatch(/^shop, .*400 workloads on 12 pools/);
  });

  it('keeps the place when Reasons is ticked', async () => {
    const page = await open(large);
    await page.locator('#matrix').evaluate((matrix) => matrix.scrollTo(0, 1500));
    const [first, second] = await inView(page, 'tbody button');
    await page.getByLabel('Reasons').check();
    expect([first, second]).toContain((await inView(page, 'tbody button'))[0]);
  });

  it('leaves the dialog open after a double click, and its Close button in view on a phone', async () => {
    const page = await open(large, { viewport: { ...PHONE, height: 500 } });
    await page
      .locator('tbody button')
      .first()
      .dblclick({ position: { x: 2, y: 2 } });
    await page.locator('dialog').evaluate((dialog) => dialog.scrollTo(0, 10_000));
    expect(await inView(page, 'dialog button')).toEqual(['Close']);
    await page.mouse.click(2, 2);
    expect(await page.locator('dialog').isVisible()).toBe(false);
  });

  it('prints every pool within the paper', async () => {
    const nodes = Array.from({ length: 60 }, (_, index) =>
      node(`n${index}`, {}, { taints: [{ key: `k${index}`, effect: 'NoSchedule' }] }),
    );
    const folder = project({ 'pool.yaml': list(nodes), 'apps.yaml': deployment('web') });
    const page = await open({ folder, args: MARKUP_INPUTS }, { viewport: { width: 1000, height: 700 } });
    await page.emulateMedia({ media: 'print' });
    const edges = await page
      .locator('th, td')
      .evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().right));
    expect([edges.length, Math.max(...edges) <= 1000]).toEqual([122, true]);
  });

  it('tells the pod specs of a workload apart', async () => {
    const nodes = ['a', 'b'].map((pool) => node(pool, { pool }));
    const pair = (name, other) => ({
      apiVersion: 'kubeflow.org/v1',
      kind: 'PyTorchJob',
      metadata: { name },
      spec: {
        pytorchReplicaSpecs: Object.fromEntries(
          Object.entries({ Master: 'a', Worker: other }).map(([role, pool]) => [
            role,
            { template: { spec: { containers, nodeSelector: { pool } } } },
          ]),
        ),
      },
    });
    const folder = project({
      'pool.yaml': list(nodes),
      'apps.yaml': list([pair('split', 'b'), pair('stuck', 'c')]),
    });
    const page = await open({ folder, args: MARKUP_INPUTS });
    const [stuck, split] = await page.locator('tbody tr').allInnerTexts();
    expect([stuck.includes('Worker'), stuck.includes('Master'), split.match(/\bsome\b/g)]).toEqual([
      true,
      false,
      ['some', 'some'],
    ]);
  });

  it('opens with the stuck workloads first, a screenful of rows and every pool', async () => {
    const page = await open(large);
    const names = await inView(page, 'tbody button');
    expect(names.slice(0, 7)).toEqual(large.stuck);
    expect(names.length).toBeGreaterThanOrEqual(18);
    expect(await inView(page, 'thead b')).toHaveLength(12);
  });

  it('takes "Cannot run" to mean nowhere, unless a pool is chosen', async () => {
    const page = await open(large);
    await chooseVerdict(page, 'Cannot run');
    expect(await shownNames(page)).toEqual(large.stuck);
    await chooseVerdict(page, 'Can run');
    expect(await page.getByRole('status').innerText()).toBe('393 of 400 workloads, first 100 shown');

    const report = scheduleIn(large.folder, ...large.args);
    await choosePool(page, 'database');
    expect(await shownNames(page)).toEqual(namesWhere(report, ({ pools }) => pools.database.fits));
    await chooseVerdict(page, 'Cannot run');
    const barred = namesWhere(report, ({ pools }) => !pools.database.fits);
    expect(await page.getByRole('status').innerText()).toContain(`${barred.length} of 400`);
  });

  it('has rows that match the controls after going Back', async () => {
    const page = await open(large);
    await type(page, 'shop');
    await chooseVerdict(page, 'Cannot run');
    large.folder.write({ 'away.html': '<p>Away</p>' });
    await page.goto(pathToFileURL(large.folder.path('away.html')).href);
    await page.goBack();
    await expect.poll(() => shownNames(page), PATIENCE).toEqual(['shop/indexer-49']);
    expect(await page.getByLabel('Filter workloads').inputValue()).toBe('shop');

    await page.getByRole('link', { name: '7 findings' }).click();
    await type(page, 'media');
    expect(await shownNames(page)).toEqual(['media/worker-299']);
    await page.goBack();
    // Within one page, goBack returns before the browser has told the page.
    await expect.poll(() => shownNames(page), PATIENCE).toEqual(['shop/indexer-49']);
    expect(await page.getByLabel('Filter workloads').inputValue()).toBe('shop');
  });

  it('finds words in names, kinds and components, and not in badges or reasons', async () => {
    const page = await open({ folder: example() });
    await type(page, 'deployment SHOP');
    expect(await shownNames(page)).toEqual(['shop/recommender', 'shop/web']);
    for (const word of ['nowhere', 'run', 'untolerated']) {
      await type(page, word);
      expect(await shownNames(page)).toEqual([]);
    }
  });

  it.each([DESKTOP, PHONE])(
    'brings a chosen pool into view, and keeps the verdict, at $width px',
    async (viewport) => {
      const page = await open(large, { viewport });
      await choosePool(page, 'windows');
      expect(await page.getByLabel('Verdict').inputValue()).toBe('');
      expect(await inView(page, 'thead b')).toContain('windows');
      expect(await inView(page, 'td small')).toContain('untolerated taint os=windows:NoSchedule');
      await chooseVerdict(page, 'Cannot run');
      await choosePool(page, 'arm64');
      expect(await page.getByLabel('Verdict').locator(':checked').innerText()).toBe('Cannot run');
      expect(await inView(page, 'thead b')).toContain('arm64');
    },
  );

  it('shows the first result of a filter while scrolled down, or says that there is none', async () => {
    const page = await open(large);
    const scrollDown = async () => {
      await page.locator('#matrix').evaluate((box) => box.scrollTo(0, box.scrollHeight));
      await page.locator('footer').scrollIntoViewIfNeeded();
    };
    await scrollDown();
    await chooseVerdict(page, 'Can run');
    expect((await inView(page, 'tbody button'))[0]).toBe('shop/api-0');
    expect(await inView(page, '#none')).toEqual([]);
    await scrollDown();
    await type(page, 'no-such-name');
    expect(await inView(page, '#none')).toEqual(['No workload matches these filters.']);
  });

  it('filters for evicted and for blocked workloads apart, and lists them after the stuck', async () => {
    const args = [...large.args, ...TAINTS];
    const page = await open({ ...large, args });
    const report = scheduleIn(large.folder, ...args);
    const evicted = namesWhere(report, ({ pools }) => pools.batch.change === 'evicted');
    const blocked = namesWhere(report, ({ pools }) => pools.arm64.change === 'blocked');
    expect([evicted.length, blocked.length]).toEqual([40, 160]);
    expect((await shownNames(page)).slice(0, 47)).toEqual([...large.stuck, ...evicted]);
    await chooseVerdict(page, 'Evicted by a new taint');
    expect(await shownNames(page)).toEqual(evicted);
    await choosePool(page, 'arm64');
    expect(await shownNames(page)).toEqual([]);
    await chooseVerdict(page, 'Blocked by a new taint');
    await page.getByRole('button', { name: 'Show more' }).click();
    expect((await shownNames(page)).sort()).toEqual(blocked.sort());
  });

  it('fits a phone, however long the names are', async () => {
    const long = 'a'.repeat(200);
    large.folder.write({
      'long-node.yaml': node(
        long,
        { pool: 'z'.repeat(63) },
        { taints: [{ key: `${long}/x`, effect: 'NoSchedule' }] },
      ),
      'long-app.yaml': deployment(long, { nodeSelector: { [`${long}/y`]: 'z' } }),
    });
    const args = [...large.args, '--nodes', 'long-node.yaml', '--manifests', 'long-app.yaml'];
    const page = await open({ ...large, args }, { viewport: PHONE });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
    expect((await page.locator('thead th').first().boundingBox()).width).toBeLessThan(PHONE.width / 3);
    expect((await inView(page, 'thead b')).length).toBeGreaterThanOrEqual(3);
  });

  it('moves the focus to the new rows after "Show more"', async () => {
    const page = await open(large);
    await page.locator('tbody button').first().focus();
    for (const firstNew of [100, 200]) {
      await page.keyboard.press('Tab');
      await page.keyboard.press('Enter');
      const names = await shownNames(page);
      expect(names).toHaveLength(firstNew * 2);
      expect(await inView(page, ':focus')).toEqual([names[firstNew]]);
    }
  });

  it('prints every row that matches, with the reasons as footnotes and no scroll box', async () => {
    const page = await open(large);
    await page.emulateMedia({ media: 'print' });
    expect(await shownNames(page)).toHaveLength(400);
    expect(await page.locator('#matrix').evaluate((box) => box.scrollHeight - box.clientHeight)).toBe(0);
    const number = await page.locator('td sup').first().innerText();
    const note = page.locator('#notes li:visible').nth(number - 1);
    expect(await note.innerText()).toBe('nodeSelector pool=ingress does not match');
    await chooseVerdict(page, 'Can run');
    expect(await shownNames(page)).toHaveLength(393);
  });

  it('gives the reasons of a workload by keyboard, the pool that a toleration would open first', async () => {
    const page = await open(large);
    await page.getByLabel('Reasons').focus();
    for (const key of ['Tab', 'Tab', 'End', 'Home', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    const dialog = page.getByRole('dialog', { name: large.stuck[1] });
    expect(await dialog.locator('dl > div').first().innerText()).toBe(
      'database\nno\nuntolerated taint dedicated=database:NoSchedule',
    );
    expect(await dialog.locator('.near').count()).toBe(1);
    await page.keyboard.press('Escape');
    expect(await inView(page, ':focus')).toEqual([large.stuck[1]]);
  });

  it('spells out the reasons in the cells of a small matrix', async () => {
    const page = await open({ folder: example() });
    const cell = page.locator('tbody tr').first().locator('td').last();
    expect(await cell.innerText()).toBe('no\nuntolerated taint nvidia.com/gpu=present:NoSchedule');
    await page.getByLabel('Reasons').uncheck();
    expect(await cell.innerText()).toBe('no');
  });

  it('counts a pod that is evicted only after a while as able to run', async () => {
    const tolerations = [{ key: 'drain', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 60 }];
    const folder = project({
      'nodes.yaml': node('a', { pool: 'general' }),
      'apps.yaml': list([deployment('patient', { tolerations }), deployment('plain')]),
    });
    const args = ['--nodes', 'nodes.yaml', '--manifests', 'apps.yaml', '--taint', 'general=drain:NoExecute'];
    const page = await open({ folder, args });
    await choosePool(page, 'general');
    await chooseVerdict(page, 'Can run');
    expect(await shownNames(page)).toEqual(['patient']);
    await chooseVerdict(page, 'Evicted by a new taint');
    expect(await shownNames(page)).toEqual(['plain', 'patient']);
  });

  it('says why a workload that fits no single pool can still run', async () => {
    const group = (pool) => ({ template: { spec: { containers, nodeSelector: { pool } } } });
    const spec = { headGroupSpec: group('a'), workerGroupSpecs: [group('b')] };
    const folder = project({
      'nodes.yaml': list([node('a', { pool: 'a' }), node('b', { pool: 'b' })]),
      'apps.yaml': { apiVersion: 'ray.io/v1', kind: 'RayCluster', metadata: { name: 'ray' }, spec },
    });
    const page = await open({ folder, args: ['--nodes', 'nodes.yaml', '--manifests', 'apps.yaml'] });
    await chooseVerdict(page, 'Can run');
    expect(await inView(page, 'tbody mark')).toEqual(['pods on different pools']);
  });

  it('keeps a workload that was not checked apart from those that can or cannot run', async () => {
    const unseen = { helm: { paths: ['tolerations'] }, tolerations: ['spot:NoSchedule'] };
    const folder = project({
      'tolerate.yaml': { apiVersion: 'tolerate/v1', pools: { general: {} }, components: { unseen } },
    });
    const page = await open({ folder });
    for (const [verdict, names] of [
      ['Can run', []],
      ['Cannot run', []],
      ['Not checked', ['(no pod seen)']],
    ]) {
      await chooseVerdict(page, verdict);
      expect(await shownNames(page)).toEqual(names);
    }
  });

  it('lays out only a part of 10,000 workloads, and searches all', async () => {
    const page = await open(cluster(10_000));
    expect(await shownNames(page)).toHaveLength(100);
    await type(page, '-9999');
    expect(await shownNames(page)).toEqual(['data/api-9999']);
  });

  it('shows every row and the footnotes without its script', async () => {
    const page = await open(large, { javaScriptEnabled: false });
    expect(await shownNames(page)).toHaveLength(400);
    expect([await page.locator('#notes').isVisible(), await page.getByLabel('Verdict').isVisible()]).toEqual([
      true,
      false,
    ]);
  });

  it("keeps users' names as text", async () => {
    const page = await open({ folder: withMarkup(), args: MARKUP_INPUTS });
    await page.locator('tbody button').click();
    expect([await page.locator('img').count(), await page.title()]).toEqual([
      0,
      expect.stringContaining('<img src=x'),
    ]);
    for (const place of [
      'thead',
      'tbody th',
      'tbody td',
      'details.error',
      'main dl',
      'dialog h2',
      'dialog dt',
      'dialog dd',
    ])
      expect(await page.locator(place).innerText()).toContain('</script><img src=x');
  });
});
