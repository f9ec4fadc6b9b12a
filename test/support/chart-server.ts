import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { serve } from '../sources/support.js';
import { chart, exists, from, pod } from './charts.js';
import { project, tools } from './project.js';

export const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
const digestOf = (body) => `sha256:${createHash('sha256').update(body).digest('hex')}`;

/** The chart "web". Its pod has one toleration, whose key tells which copy was rendered. */
export const webChart = (folder, version, key = `v${version}`) =>
  chart(folder, {
    name: 'web',
    version,
    values: { tolerations: [exists(key)] },
    templates: { web: pod('web', from('.Values.tolerations')) },
  });

const archives = new Map();
export function packedWeb(version, key) {
  const id = `${version} ${key}`;
  if (!archives.has(id)) {
    const source = project(webChart('web', version, key));
    source.exec(tools.helm4, ['package', 'web']);
    archives.set(id, readFileSync(source.path(`web-${version}.tgz`)));
  }
  return archives.get(id);
}

/**
 * A chart repository at `url`, and a registry at `oci`, for one test. With `login`, as `user:password`, both ask
 * for it, and with `tokens` the registry gives a token for it. `busy` are the statuses of its first answers.
 */
export async function chartServer({ login, tokens, tls, busy = [] } = {}) {
  const routes = new Map([['/v2/', ['{}']]]);
  const [entries, tags, requests] = [new Map(), new Set(), []];
  const basic = login && `Basic ${btoa(login)}`;
  const host = await serve(({ url, headers: { authorization } }, response) => {
    const path = url.split('?')[0];
    requests.push({ path, authorization });
    if (busy.length > 0) return response.writeHead(busy.shift()).end();
    const needsToken = tokens && path.startsWith('/v2/');
    const challenge = needsToken
      ? `Bearer realm="http://${host}/token",service="test"`
      : 'Basic realm="test"';
    if (basic && authorization !== (needsToken ? 'Bearer granted' : basic))
      return response.writeHead(401, { 'WWW-Authenticate': challenge }).end();
    const [body, type = 'application/json'] =
      path === '/token' ? ['{"token":"granted"}'] : (routes.get(path) ?? []);
    if (body === undefined) return response.writeHead(404).end();
    const length = Buffer.byteLength(body);
    response
      .writeHead(200, {
        'Content-Type': type,
        'Content-Length': length,
        'Docker-Content-Digest': digestOf(body),
      })
      .end(body);
  }, tls);
  function blob(body, mediaType) {
    routes.set(`/v2/charts/web/blobs/${digestOf(body)}`, [body, 'application/octet-stream']);
    return { mediaType, digest: digestOf(body), size: Buffer.byteLength(body) };
  }
  return {
    host,
    url: `http://${host}`,
    oci: `oci://${host}/charts`,
    requests,
    /** Returns the digest of the manifest. `more` is further layers, by their media types. */
    publish(version, { key, tag = version, more = {} } = {}) {
      const [archive, file] = [packedWeb(version, key), `web-${version}.tgz`];
      const metadata = { apiVersion: 'v2', name: 'web', version };
      entries.set(version, { ...metadata, urls: [file], digest: digestOf(archive).slice(7) });
      const manifest = JSON.stringify({
        schemaVersion: 2,
        config: blob(JSON.stringify(metadata), 'application/vnd.cncf.helm.config.v1+json'),
        layers: Object.entries({ [CHART_LAYER]: archive, ...more }).map(([type, body]) => blob(body, type)),
      });
      for (const name of [tag, digestOf(manifest)])
        routes.set(`/v2/charts/web/manifests/${name}`, [
          manifest,
          'application/vnd.oci.image.manifest.v1+json',
        ]);
      routes
        .set(`/${file}`, [archive, 'application/gzip'])
        .set('/index.yaml', [JSON.stringify({ apiVersion: 'v1', entries: { web: [...entries.values()] } })])
        .set('/v2/charts/web/tags/list', [JSON.stringify({ name: 'charts/web', tags: [...tags.add(tag)] })]);
      return digestOf(manifest);
    },
  };
}
