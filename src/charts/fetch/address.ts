import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import type { Position } from '../../diagnostics/diagnostic.js';
import { type ToolError, toolFailure } from '../../diagnostics/failure.js';
import type { Access, ChartRepository } from '../../io/helm-settings.js';
import { isExact } from './versions.js';
import type { RemoteChart, Selection, Wanted } from './wanted.js';

/** Where a chart is, in one spelling whoever named it. */
export interface Address extends Wanted {
  kind: 'repository' | 'registry' | 'archive';
  /** Of the chart itself, so in a repository it ends in the name. It holds no credentials. */
  url: string;
  name: string;
  selection?: Selection;
  access: Access;
  at?: Position;
}

const LOOPBACK_REGISTRY = /^oci:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])[:/]/;
const USERINFO = /(?<=^[a-z][a-z\d+.-]*:\/\/)([^/:]*)(?::([^/]*))?@/;
/** It may be a signature that grants access. */
const QUERY = /(?<=:\/\/[^\s?]+)\?[^\s"]*/g;
const OCI_REFERENCE = /^(oci:\/\/[^/]+\/[^:@]*)(?::([^@]+))?(?:@(.+))?$/;
const ARCHIVE_NAME = /^(.+?)(?:-(v?\d+\.\d+\.\d+.*?))?(?:\.tgz|\.tar\.gz)?$/;
const RANGE = /^[\s<>=!~^]*v?(?:\d+|[x*])(?:$|[.\s,|]|-0$)/i;

const trimmed = (url: string): string => url.replace(USERINFO, '').replace(/\/+$/, '');

/** The name and version in a file's name such as `web-1.0.0.tgz`. */
export function archiveName(url: string): { name: string; version?: string } {
  const [, name = '', version] = ARCHIVE_NAME.exec(unescape(posix.basename(url.replace(/\?.*/, '')))) ?? [];
  return { name, version };
}

export function wantedOf(chart: RemoteChart): Wanted {
  const { name, repo, version, selection } = chart;
  const [, before, pin] = /^(.*)@(sha\d+:\w+)$/.exec(version ?? '') ?? [];
  if (pin) return { ...wantedOf({ ...chart, version: before }), digest: pin };
  if (!(repo ?? name).startsWith('oci://'))
    return { version: !repo && name.includes('://') ? archiveName(name).version : version || undefined };
  const [, , tag, digest] = OCI_REFERENCE.exec(repo ? `${trimmed(repo)}/${name}` : trimmed(name)) ?? [];
  if (version?.startsWith('sha256:')) return { digest: version };
  // A tag cannot hold the `+` of a version.
  const typed = (version || tag)?.replace(/(?<=^v?\d+\.\d+\.\d+[^_]*)_/, '+');
  const isVersion = !typed || (version ? RANGE.test(typed) : isExact(typed));
  return { ...(isVersion ? { version: typed, filter: selection?.filter } : { tag: version || tag }), digest };
}

/** Whether it can come to mean another chart with no commit, short of a version that is published twice. */
export const floats = ({ version, digest }: Wanted): boolean => !digest && !isExact(version);

/** Credentials are found by the address that is fetched, so that those of one place never go to another. */
function accessTo(
  typed: string,
  kind: Address['kind'],
  name: string,
  known: readonly ChartRepository[],
): Access {
  const url = trimmed(typed);
  const holds = (each: ChartRepository): boolean =>
    kind === 'repository' ? `${trimmed(each.url)}/${name}` === url : url.startsWith(`${trimmed(each.url)}/`);
  const entries = known.filter(holds);
  const entry =
    entries.find((each) => each.username || each.certFile || USERINFO.test(each.url)) ?? entries[0];
  const [, username, password = ''] = USERINFO.exec(typed) ?? USERINFO.exec(entry?.url ?? '') ?? [];
  return {
    ...entry,
    ...(username && { username: unescape(username), password: unescape(password) }),
    // As with Docker, a registry on this machine may speak plain HTTP.
    ...(LOOPBACK_REGISTRY.test(url) && { plainHttp: true }),
  };
}

export const describeWanted = ({ version, tag, digest }: Wanted): string =>
  digest ?? (tag ? `the tag ${tag}` : version ? `version ${version}` : 'the newest version');

export const chartRepositoryOf = ({ url, name, kind }: Address): string =>
  kind === 'archive' ? url.replace(/\/[^/?]*(?:\?.*)?$/, '') : url.slice(0, -name.length - 1);

export function unavailable(address: Address, cause: string, fix: string): ToolError {
  const message = `cannot pull ${address.name}: ${describeWanted(address)} in ${chartRepositoryOf(address)} ${cause}`;
  return toolFailure('chart-unavailable', message.replace(QUERY, ''), fix, address.at);
}

/** Resolves `ALIAS/NAME`, and a repository that is given as `@ALIAS` or `alias:ALIAS`. */
export function addressOf(
  chart: RemoteChart & { at?: Position },
  repositories: readonly ChartRepository[],
): Address {
  const { name, repo, selection, at } = chart;
  const [, alias, rest = name] =
    (repo ? /^(?:@|alias:)(.+)/.exec(repo) : /^([^/:]*)\/?(?!.*:\/\/)([^:]*)$/.exec(name)) ?? [];
  if (alias !== undefined) {
    const entry = repositories.find((each) => each.name === alias);
    if (entry) return addressOf({ ...chart, name: rest, repo: entry.url }, [entry, ...repositories]);
    const message = `cannot pull ${name}: helm knows no repository named "${alias}"`;
    throw toolFailure('chart-unavailable', message, `run "helm repo add ${alias} URL"`, at);
  }
  const typed = repo ? `${repo.replace(/\/+$/, '')}/${name}` : name;
  const kind = typed.startsWith('oci://') ? 'registry' : repo ? 'repository' : 'archive';
  const url = OCI_REFERENCE.exec(trimmed(typed))?.[1] ?? trimmed(typed);
  const own = { repository: name, registry: posix.basename(url), archive: archiveName(url).name }[kind];
  const access = { ...accessTo(typed, kind, own, repositories), ...(chart.plainHttp && { plainHttp: true }) };
  return { kind, url, name: own, ...wantedOf(chart), selection, access, at };
}

/** The same chart at a mirror. `rest` is what follows the mirrored prefix. */
export function movedTo(
  address: Address,
  mirror: string,
  rest: string,
  repositories: readonly ChartRepository[],
): Address {
  const { name, version, tag, digest } = address;
  const base = mirror.replace(/\/+$/, '');
  const isRegistry = base.startsWith('oci://');
  const kind = isRegistry ? 'registry' : address.kind === 'archive' ? 'archive' : 'repository';
  const tail = address.kind === 'archive' && isRegistry ? rest.replace(/[^/]+$/, name) : rest;
  // The mirror of a single chart may be given as the repository that has it.
  const typed =
    kind === 'repository' && !(base + tail).endsWith(`/${name}`) ? `${base}/${name}` : base + tail;
  const access = accessTo(typed, kind, name, repositories);
  const moved: Address = { ...address, kind, url: trimmed(typed), access };
  if (isRegistry) return moved;
  if (version || !(tag ?? digest)) return { ...moved, digest: undefined, selection: undefined };
  const cause = 'cannot be fetched: only an OCI registry has tags and digests';
  throw unavailable(moved, cause, 'mirror it to an oci:// address');
}
