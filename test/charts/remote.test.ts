import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { chart, exists, from, helmProject, INFRA, pod } from '../support/charts.js';
import { bin, helms, project } from '../support/project.js';

const OWN = exists('own');
const web = (tolerations) =>
  chart('web', {
    values: { server: { tolerations } },
    templates: { a: pod('a', from('.Values.server.tolerations')) },
  });

describe.each(helms)('remote and packed charts, with helm $major', ({ helm }) => {
  const routes = new Map();
  const server = createServer((request, response) => {
    const [body, type = 'application/octet-stream'] = routes.get(request.url) ?? [];
    if (body === undefined) return response.writeHead(404).end();
    const headers = {
      'Content-Type': type,
      'Content-Length': Buffer.byteLength(body),
      'Docker-Content-Digest': digestOf(body),
    };
    response.writeHead(200, headers).end(body);
  });
  const digestOf = (body) => `sha256:${createHash('sha256').update(body).digest('hex')}`;
  let host, archive;

  /** Serves the chart both as a chart repository and as an OCI registry. */
  function publish(tolerations) {
    const source = project(web(tolerations));
    source.exec(helm, ['package', 'web']);
    source.exec(helm, ['repo', 'index', '.', '--url', `http://${host}`]);
    archive = source.path('web-1.0.0.tgz');
    const blob = (body, mediaType) => {
      routes.set(`/v2/charts/web/blobs/${digestOf(body)}`, [body]);
      return { mediaType, digest: digestOf(body), size: Buffer.byteLength(body) };
    };
    const manifest = JSON.stringify({
      schemaVersion: 2,
      config: blob(
        '{"name":"web","version":"1.0.0","apiVersion":"v2"}',
        'application/vnd.cncf.helm.config.v1+json',
      ),
      layers: [blob(readFileSync(archive), 'application/vnd.cncf.helm.chart.content.v1.tar+gzip')],
    });
    for (const reference of ['1.0.0', digestOf(manifest)]) {
      routes.set(`/v2/charts/web/manifests/${reference}`, [
        manifest,
        'application/vnd.oci.image.manifest.v1+json',
      ]);
    }
    routes
      .set('/v2/', ['{}'])
      .set('/v2/charts/web/tags/list', ['{"name":"charts/web","tags":["1.0.0"]}', 'application/json']);
    routes.set('/index.yaml', [source.read('index.yaml')]).set('/web-1.0.0.tgz', [readFileSync(archive)]);
  }

  /** Not `repo.run`, which would block the server. */
  const start = (repo, program, args) =>
    new Promise((done) => {
      const env = { ...process.env, TOLERATE_HELM: helm, XDG_CACHE_HOME: repo.path('.cache') };
      execFile(program, args, { cwd: repo.dir, env }, (failure, _, stderr) =>
        done({ status: failure?.code ?? 0, stderr }),
      );
    });
  const run = (repo, command) => start(repo, process.execPath, [bin, command]);

  beforeAll(async () => {
    await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
    host = `127.0.0.1:${server.address().port}`;
    if (helm) publish([OWN]);
  });
  afterAll(() => void server.close());

  it.skipIf(!helm).each([
    ['a .tgz', () => ({ chart: archive })],
    ['a repository', () => ({ chart: 'web', repo: `http://${host}`, version: '1.0.0' })],
    ['oci://', () => ({ chart: `oci://${host}/charts/web`, version: '1.0.0' })],
    [
      'a name beside an oci:// repo',
      () => ({ chart: 'web', repo: `oci://${host}/charts`, version: '1.0.0' }),
    ],
  ])('reads %s', async (_, settings) => {
    const repo = helmProject({}, { helm, settings: settings() });
    expect(await run(repo, 'generate')).toEqual({
      status: 0,
      stderr: expect.not.stringContaining('warning'),
    });
    expect(repo.values()).toEqual({ server: { tolerations: [OWN, INFRA] } });
    expect((await run(repo, 'verify')).status).toBe(0);
  });

  it.skipIf(!helm)('warns of a range, and names a version that is not there', async () => {
    const withVersion = (version) =>
      helmProject({}, { helm, settings: { chart: 'web', repo: `http://${host}`, version } });
    expect(await run(withVersion('1.x'), 'generate')).toEqual({
      status: 0,
      stderr: expect.stringContaining('"1.x" of web is a range'),
    });
    expect(await run(withVersion('9.0.0'), 'generate')).toEqual({
      status: 3,
      stderr: expect.stringMatching(/cannot pull web:[^]*9\.0\.0/),
    });
  });

  it.skipIf(!helm)(
    "builds locked, remote and file:// dependencies in a copy, never in the user's folder",
    async () => {
      const dependencies = [
        { name: 'web', version: '1.0.0', repository: `http://${host}` },
        { name: 'near', version: '1.0.0', repository: 'file://../near' },
      ];
      const repo = helmProject(
        {
          ...chart('chart', { dependencies }),
          ...chart('near', { templates: { b: pod('b', from('.Values.tolerations')) } }),
        },
        { helm },
      );
      const locked = project(repo.snapshot());
      expect((await start(locked, helm, ['dependency', 'update', './chart'])).status).toBe(0);
      const before = repo.write({ 'chart/Chart.lock': locked.read('chart/Chart.lock') }).snapshot('chart');
      expect(await run(repo, 'generate')).toMatchObject({ status: 0 });
      expect(repo.values()).toEqual({
        web: { server: { tolerations: [OWN, INFRA] } },
        near: { tolerations: [INFRA] },
      });
      expect(repo.snapshot('chart')).toEqual(before);
    },
  );
});
