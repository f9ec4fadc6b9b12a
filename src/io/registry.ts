import { createHash } from 'node:crypto';
import { basicAuth, registryLogin, type Access } from './helm-settings.js';
import { timeoutSeconds } from './process.js';
import { MAX_FILE_BYTES } from './read.js';
import { isPassingStatus, retrying } from './retry.js';

const MANIFESTS =
  'application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json';

export interface Layer {
  mediaType: string;
  digest: string;
  size: number;
}

const request = (url: URL, headers: Record<string, string>): Promise<Response> =>
  retrying(
    () => fetch(url, { headers, signal: AbortSignal.timeout(timeoutSeconds() * 1000) }),
    (answer) => (isPassingStatus(answer.status) ? Number(answer.headers.get('retry-after')) || 0 : undefined),
  );

async function bytesOf(response: Response, digest?: string): Promise<Buffer> {
  const bytes = Buffer.from(await response.arrayBuffer());
  const [algorithm = '', hash] = digest?.split(':') ?? [];
  if (hash && createHash(algorithm).update(bytes).digest('hex') !== hash)
    throw new Error(`what the registry sent does not have the digest ${digest}`);
  return bytes;
}

/** Reads one repository of an OCI registry, for what helm cannot ask of it. Each method throws a plain Error. */
export class Registry {
  private readonly base: URL;
  private authorization?: string;

  constructor(
    url: string,
    private readonly access: Access,
  ) {
    const [host = '', ...path] = url.replace(/^oci:\/\//, '').split('/');
    this.base = new URL(`https://${host.replace(/^docker\.io$/, 'registry-1.$&')}/v2/${path.join('/')}/`);
  }

  /** The answer to a challenge: the login itself, or a token that is had for it. */
  private async authorize(challenge: string): Promise<string | undefined> {
    const login = basicAuth(this.access) ?? registryLogin(this.base.host);
    const basic = login && `Basic ${login}`;
    const { realm, ...query } = Object.fromEntries(
      [...challenge.matchAll(/(realm|service|scope)="([^"]*)"/g)].map(([, name, value]) => [name, value]),
    );
    if (!/^bearer/i.test(challenge) || !realm) return basic;
    const url = new URL(realm);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    const isSafe = url.protocol === 'https:' || url.origin === this.base.origin;
    const response = await request(url, basic && isSafe ? { authorization: basic } : {});
    if (!response.ok) return undefined;
    const answer = (await response.json()) as { token?: string; access_token?: string };
    return `Bearer ${answer.token ?? answer.access_token}`;
  }

  private async get(path: string): Promise<Response> {
    const send = (): Promise<Response> =>
      request(new URL(path, this.base), {
        accept: `${MANIFESTS}, */*`,
        ...(this.authorization && { authorization: this.authorization }),
      });
    let response = await send().catch((failure: unknown) => {
      if (!this.access.plainHttp || this.base.protocol === 'http:') throw failure;
      this.base.protocol = 'http:';
      return send();
    });
    if (response.status === 401) {
      this.authorization = await this.authorize(response.headers.get('www-authenticate') ?? '');
      if (this.authorization) response = await send();
    }
    if (response.ok) return response;
    throw new Error(`${new URL(path, this.base)}: ${response.status} ${response.statusText}`);
  }

  async tags(query = ''): Promise<string[]> {
    const response = await this.get(`tags/list${query}`);
    const { tags } = (await response.json()) as { tags?: string[] };
    const next = /(\?[^>]*)>;\s*rel="?next/.exec(response.headers.get('link') ?? '')?.[1];
    return [...(tags ?? []), ...(next && next !== query ? await this.tags(next) : [])];
  }

  /** `reference` is a tag or a digest. */
  async layers(reference: string): Promise<Layer[]> {
    const response = await this.get(`manifests/${encodeURIComponent(reference).replace('%3A', ':')}`);
    return JSON.parse((await bytesOf(response, reference)).toString()).layers ?? [];
  }

  async blob({ digest, size }: Layer): Promise<Buffer> {
    if (size > MAX_FILE_BYTES) throw new Error('the layer is larger than the limit of 256 MiB');
    if (!/^sha\d+:[0-9a-f]+$/.test(digest)) throw new Error('the layer has no digest');
    return bytesOf(await this.get(`blobs/${digest}`), digest);
  }
}
