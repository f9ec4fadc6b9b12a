// What the user has told helm: its list of repositories, and its logins to registries.

import { homedir } from 'node:os';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { tried } from '../diagnostics/failure.js';
import { readTextIfPresent } from './read.js';

/** How to get into a repository or a registry. The names are those of helm's repositories.yaml. */
export interface Access {
  username?: string;
  password?: string;
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  insecure_skip_tls_verify?: boolean;
  pass_credentials_all?: boolean;
  plainHttp?: boolean;
}

export interface ChartRepository extends Access {
  name: string;
  url: string;
}

function configFile(variable: string, name: string): string {
  const { env, platform } = process;
  const usual = { darwin: join(homedir(), 'Library', 'Preferences'), win32: env.APPDATA }[platform as string];
  const home =
    env.HELM_CONFIG_HOME || join(env.XDG_CONFIG_HOME || usual || join(homedir(), '.config'), 'helm');
  return env[variable] || join(home, name);
}

/** A file that does not parse counts as empty: the parser's message would quote it, passwords and all. */
const settingsIn = <Settings>(file: string): Partial<Settings> =>
  tried(() => load(readTextIfPresent(file) ?? '', { json: true })) ?? {};

/** Those of `helm repo add`. */
export function helmRepositories(): ChartRepository[] {
  const file = configFile('HELM_REPOSITORY_CONFIG', 'repositories.yaml');
  const { repositories } = settingsIn<{ repositories: ChartRepository[] }>(file);
  return Array.isArray(repositories) ? repositories.filter((each) => typeof each?.url === 'string') : [];
}

export const basicAuth = ({ username, password = '' }: Access): string | undefined =>
  username ? Buffer.from(`${username}:${password}`).toString('base64') : undefined;

/** What `helm registry login`, or else `docker login`, has stored in a file for a host, as `basicAuth` spells it. */
export function registryLogin(host: string): string | undefined {
  const files = [
    configFile('HELM_REGISTRY_CONFIG', join('registry', 'config.json')),
    join(process.env.DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json'),
  ];
  const hostOf = (key: string): string =>
    key.replace(/^https?:\/\/|\/.*/g, '').replace(/^[\w-]+\.(?=docker\.io$)/, '');
  return files
    .flatMap((file) =>
      Object.entries(settingsIn<{ auths: Record<string, { auth?: string }> }>(file).auths ?? {}),
    )
    .find(([key, login]) => hostOf(key) === hostOf(host) && login?.auth)?.[1].auth;
}
