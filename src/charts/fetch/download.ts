// Helm does the downloading, so that its proxies, plugins and credential helpers work. Credentials reach it in
// files of a private temporary folder, since anyone on the machine can read a program's arguments.

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { ToolError } from '../../diagnostics/failure.js';
import { basicAuth } from '../../io/helm-settings.js';
import { messageOf } from '../../io/helm.js';
import type { Finished } from '../../io/process.js';
import { kindOf, namesIn, readBytes } from '../../io/read.js';
import { isPassingStatus, retrying } from '../../io/retry.js';
import { type Scratch, withScratch } from '../../io/scratch.js';
import { listAt, textAt } from '../../kube/path.js';
import { type Context, newScratch } from '../../repo/context.js';
import { type Address, chartRepositoryOf, unavailable } from './address.js';
import { readPacked } from './chart-files.js';
import { dataOf, versionIn } from './chart-tree.js';
import { helmOf } from './tools.js';

const ALIAS = 'source';
const INDEX = `${ALIAS}-index.yaml`;

/** Says what to do about a failure to download, by what it looks like. */
export function refused(address: Address, said: string): ToolError {
  const { kind, url, access } = address;
  const login =
    kind === 'registry'
      ? `helm registry login ${url.split('/')[2]}`
      : `helm repo add NAME ${chartRepositoryOf(address).split('?')[0]} --username USER --force-update`;
  const fix = /\b40[13] |: 40[13]\b|unauthorized|denied|credential/i.test(said)
    ? `check the user name and password. Give them with "${login}", or under "repositories" in a helmfile`
    : /\b404\b|not found|no chart|could not locate|no tag|no layer|unable to locate/i.test(said)
      ? "check the chart's name, its version and the address of its repository"
      : 'check the address and the network. To get the chart elsewhere, name a folder or another address under "mirrors"';
  const secrets = [access.password, basicAuth(access)].filter((each): each is string => Boolean(each));
  const shown = secrets.reduce((text, secret) => text.replaceAll(secret, '***'), said.trim());
  return unavailable(address, `could not be downloaded:\n${shown}`, fix);
}

/** Gives helm a list that holds one repository. */
function listing(address: Address, scratch: Scratch): Record<string, string> {
  const { access } = address;
  // Helm sends a user name without a password, which is how a token is given, only from the address.
  const token = access.username && !access.password ? `${encodeURIComponent(access.username)}@` : '';
  const url = chartRepositoryOf(address).replace('://', () => `://${token}`);
  const repositories = [{ ...access, plainHttp: undefined, name: ALIAS, url }];
  return {
    HELM_REPOSITORY_CONFIG: scratch.write('repositories.yaml', JSON.stringify({ repositories })),
    HELM_REPOSITORY_CACHE: scratch.folder,
  };
}

/** Runs helm again while a chart repository is busy. For a registry it does that by itself, and words it otherwise. */
const patiently = (run: () => Promise<Finished>): Promise<Finished> =>
  retrying(run, ({ stdout, stderr }) =>
    isPassingStatus(Number(/failed to fetch \S+ : (\d{3}) /.exec(stdout + stderr)?.[1])) ? 0 : undefined,
  );

/** Downloads a repository's index, once in a run. Returns the variables with which helm uses it, or helm's refusal. */
function indexOf(address: Address, context: Context): Promise<Record<string, string> | string> {
  const key = ['index', chartRepositoryOf(address), basicAuth(address.access), address.access.caFile];
  return context.once(key, async () => {
    const scratch = newScratch(context);
    const env = listing(address, scratch);
    const helm = await helmOf(context);
    const { stdout, stderr } = await patiently(() => helm.run(['repo', 'update'], { env }));
    if (kindOf(join(scratch.folder, INDEX))) return env;
    return /Unable to get.*\n\s*(.*)/.exec(stdout + stderr)?.[1] ?? stderr;
  });
}

/** What `helm pull` is given. */
interface Request {
  chart: string;
  version?: string;
  flags?: string[];
  env: Record<string, string>;
}

function fromRegistry({ url, version, digest, access }: Address, scratch: Scratch): Request {
  const files = Object.entries({ ca: access.caFile, cert: access.certFile, key: access.keyFile });
  const flags = files.flatMap(([name, file]) => (file ? `--${name}-file=${file}` : []));
  if (access.insecure_skip_tls_verify) flags.push('--insecure-skip-tls-verify');
  const auth = basicAuth(access);
  const logins = JSON.stringify({ auths: { [url.split('/')[2] ?? '']: { auth } } });
  const env: Request['env'] = auth ? { HELM_REGISTRY_CONFIG: scratch.write('logins.json', logins) } : {};
  return digest ? { chart: `${url}@${digest}`, flags, env } : { chart: url, version, flags, env };
}

/** An archive's address is put in an index of its own, which is how helm is told the credentials for it. */
function fromArchive(address: Address, scratch: Scratch): Request {
  const entries = { chart: [{ apiVersion: 'v2', name: 'chart', version: '1.0.0', urls: [address.url] }] };
  scratch.write(INDEX, JSON.stringify({ apiVersion: 'v1', entries }));
  return { chart: `${ALIAS}/chart`, env: listing(address, scratch) };
}

async function requestFor(address: Address, scratch: Scratch, context: Context): Promise<Request> {
  if (address.kind === 'registry') return fromRegistry(address, scratch);
  if (address.kind === 'archive') return fromArchive(address, scratch);
  const env = await indexOf(address, context);
  if (typeof env === 'string') throw refused(address, env);
  return { chart: `${ALIAS}/${address.name}`, version: address.version, env };
}

/** Whether a repository's index gives another digest for this version of the chart. Helm does not look. */
export async function contradictsIndex(address: Address, bytes: Buffer, context: Context): Promise<boolean> {
  const env = address.kind === 'repository' && (await indexOf(address, context));
  if (typeof env !== 'object') return false;
  const index = readBytes({ path: join(env.HELM_REPOSITORY_CACHE ?? '', INDEX) });
  // An index can take seconds to parse.
  if (index.includes(createHash('sha256').update(bytes).digest('hex'))) return false;
  const version = versionIn(await readPacked(bytes, address.name));
  const entries = listAt(dataOf(index.toString()), 'entries', address.name);
  const entry = entries.find((each) => textAt(each, 'version') === version);
  return !entry || Boolean(textAt(entry, 'digest'));
}

/** The packed chart, as `helm pull` gets it. */
export const pullWithHelm = (address: Address, context: Context): Promise<Buffer> =>
  withScratch(async (scratch) => {
    const helm = await helmOf(context);
    const { chart, version, flags = [], env } = await requestFor(address, scratch, context);
    const folder = join(scratch.write('pulled/.keep', ''), '..');
    const args = ['pull', `--destination=${folder}`, ...(version ? [`--version=${version}`] : []), ...flags];
    const options = { env: { ...env, HELM_CONTENT_CACHE: join(scratch.folder, 'content') } };
    const pull = (...more: string[]): Promise<Finished> => helm.run([...args, ...more, '--', chart], options);
    let result = await patiently(pull);
    if (!result.ok && address.access.plainHttp && /HTTP response to HTTPS/.test(result.stderr))
      result = await pull('--plain-http');
    const archive = namesIn(folder).find((name) => name !== '.keep');
    if (result.ok && archive) return readBytes({ path: join(folder, archive) });
    throw refused(address, messageOf(result).replace(` in ${ALIAS} index. (try 'helm repo update')`, ''));
  }).catch((failure: unknown) => {
    const [first] = failure instanceof ToolError ? failure.diagnostics : [];
    throw first?.code === 'tool-timeout' ? refused(address, first.message) : failure;
  });
