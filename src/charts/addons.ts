import { isDeepStrictEqual } from 'node:util';
import { asGap } from '../diagnostics/diagnostic.js';
import { type Data, getAt } from '../kube/path.js';
import type { Toleration } from '../kube/toleration.js';
import { valuesOf } from '../kube/values.js';
import { unread } from '../repo/field-table.js';
import type { Job } from '../repo/job.js';
import { type Declared, planDeclared } from './declared.js';
import { mergeValues } from './values.js';

const CRITICAL = { key: 'CriticalAddonsOnly', operator: 'Exists' };

/**
 * The managed add-ons of EKS, each with its values for tolerations and the lists that those replace. One with no value
 * tolerates every taint as it is.
 */
const ADDONS: Record<string, Record<string, Toleration[]>> = {
  'aws-ebs-csi-driver': {
    'controller.tolerations': [CRITICAL, { operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 }],
  },
  'aws-efs-csi-driver': {
    'controller.tolerations': [CRITICAL, { key: 'efs.csi.aws.com/agent-not-ready', operator: 'Exists' }],
  },
  'cert-manager': { tolerations: [], 'webhook.tolerations': [], 'cainjector.tolerations': [] },
  coredns: {
    tolerations: [
      CRITICAL,
      { key: 'node-role.kubernetes.io/control-plane', operator: 'Exists', effect: 'NoSchedule' },
    ],
  },
  'eks-pod-identity-agent': {},
  'external-dns': { tolerations: [] },
  'kube-proxy': {},
  'kube-state-metrics': { tolerations: [] },
  'metrics-server': { tolerations: [CRITICAL] },
  'vpc-cni': {},
};

const listsOf = (name: string): Record<string, Toleration[]> | undefined =>
  Object.hasOwn(ADDONS, name) ? ADDONS[name] : undefined;

export const toleratesAll = (name: string): boolean => JSON.stringify(listsOf(name)) === '{}';

/** An add-on has no chart to render, so its values are set unseen. `own` is its configuration. Only values that differ are returned. */
export function planAddon(job: Job, name: string, own: Data): Declared {
  const { target, findings } = job;
  const known = Object.entries(listsOf(name) ?? {}).map(([path, value]) => ({
    path: path.split('.'),
    value,
  }));
  const paths = listsOf(name) ? known : target.helm.paths;
  const object = { group: '', kind: 'add-on', namespace: null, name };
  const gap = (cause: string, fix: string): number =>
    findings.push(asGap(unread(cause, fix, target.at), object));
  if (!paths)
    gap(
      `which value of the add-on ${name} holds its tolerations`,
      'look it up with "aws eks describe-addon-configuration", and list it under helm.paths',
    );
  if (!paths?.[0]) return { blind: [], assignments: [] };
  if (target.layers.some(({ settings = {} }) => Object.values(settings).some(Boolean)))
    gap(
      `the add-on ${name} gets its tolerations, and no other field that the spec asks for`,
      'set those in its configuration',
    );
  const values = mergeValues(valuesOf(known), own);
  const { blind, assignments } = planDeclared(job, paths, values);
  const differing = assignments.filter(({ path, value }) => !isDeepStrictEqual(value, getAt(values, path)));
  return { blind, assignments: differing };
}
