import { accessSync, constants } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** conda-forge packages by the prefix under .tools that holds them. Two helms cannot share a prefix. */
export const prefixes = {
  main: [
    'kubernetes-helm>=4',
    'kustomize',
    'helmfile',
    'go-yq',
    'etcd',
    'kubernetes-server',
    'kubernetes-client',
    'actionlint',
    'flux',
    'kyverno-cli',
  ],
  argocd: ['argocd-cli', 'redis-server'],
  tofu: ['opentofu', 'terraform-provider-helm', 'terraform-provider-kubernetes'],
  helm3: ['kubernetes-helm<4'],
  ansible: ['ansible-core'],
  'pre-commit': ['pre-commit>4.5'],
  // The last version that installs a hook through `npm pack`.
  'pre-commit-4.5': ['pre-commit=4.5'],
};

function isExecutable(file) {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function find(name, versionArguments, version) {
  const folders = [
    ...Object.keys(prefixes).map((prefix) => join(root, '.tools', prefix, 'bin')),
    ...(process.env.PATH ?? '').split(delimiter),
  ];
  const isWanted = (file) => !version || version.test(execFileSync(file, versionArguments).toString());
  return folders.map((folder) => join(folder, name)).find((file) => isExecutable(file) && isWanted(file));
}

/** The path of each real program that tests use; undefined where it is missing. */
export function findTools() {
  return {
    helm4: find('helm', ['version', '--short'], /^v4/),
    helm3: find('helm', ['version', '--short'], /^v3/),
    kustomize: find('kustomize'),
    helmfile: find('helmfile'),
    // Debian's yq is another program.
    yq: find('yq', ['--version'], /mikefarah/),
    kubectl: find('kubectl'),
    etcd: find('etcd'),
    apiserver: find('kube-apiserver'),
    scheduler: find('kube-scheduler'),
    controllerManager: find('kube-controller-manager'),
    actionlint: find('actionlint'),
    flux: find('flux'),
    argocd: find('argocd'),
    tofu: find('tofu'),
    redis: find('redis-server'),
    kyverno: find('kyverno'),
    ansible: find('ansible'),
    ansibleInventory: find('ansible-inventory'),
    preCommit: find('pre-commit', ['--version'], /^pre-commit (?!4\.5\.)/),
    oldPreCommit: find('pre-commit', ['--version'], /^pre-commit 4\.5\./),
    chromium: find('chromium'),
    make: find('make'),
  };
}

export const missingFrom = (tools) => Object.keys(tools).filter((name) => !tools[name]);
