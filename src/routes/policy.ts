import { badInput } from '../diagnostics/failure.js';
import { type PodChoice, policySpec } from '../forms/admission.js';
import { DEFAULT_MINOR } from '../kube/version.js';
import type { Job, Route } from '../repo/job.js';
import { applyByHand, listedIn, type Wiring } from '../repo/wiring.js';
import { takesOutput } from './places.js';

const GROUP = 'admissionregistration.k8s.io';
const KIND = 'MutatingAdmissionPolicy';
const BETA_FROM = 34;
const STABLE_FROM = 36;

function apiVersionFor({ kubeVersion }: PodChoice): string {
  const { minor = DEFAULT_MINOR, at } = kubeVersion ?? {};
  if (minor >= BETA_FROM) return `${GROUP}/${minor >= STABLE_FROM ? 'v1' : 'v1beta1'}`;
  const message = `"emit: policy" needs Kubernetes 1.${BETA_FROM} or later, and this cluster has 1.${minor}`;
  throw badInput('policy-cannot-honour', message, 'use "emit: kyverno"', at);
}

function policyWiring(job: Job): Wiring[] {
  const { via } = job.target;
  if (!via) return [applyByHand(job)];
  return takesOutput(job, via) ? [] : [listedIn(job, via.path, 'resources')];
}

/** A MutatingAdmissionPolicy and its binding, which the API server runs by itself. */
export const POLICY: Route = {
  name: 'policy',
  mainFile: 'kustomization.yaml',
  wiring: policyWiring,
  wiringInto: applyByHand,
  write(changes, layout) {
    const admission = changes.admission();
    const { name } = admission;
    const file = (kind: string, spec: object): string =>
      layout.render('policy.yaml', { apiVersion: apiVersionFor(admission), kind, metadata: { name }, spec });
    const resources = ['policy.yaml', 'binding.yaml'];
    // Without this, a namePrefix above would rename the policy, and leave its binding with none.
    const fieldSpecs = [{ group: GROUP, kind: `${KIND}Binding`, path: 'spec/policyName' }];
    const files = new Map([
      ['policy.yaml', file(KIND, policySpec(admission))],
      ['binding.yaml', file(`${KIND}Binding`, { policyName: name })],
      [
        'kustomization.yaml',
        layout.render('policy-kustomization.yaml', { resources, configurations: ['names.yaml'] }),
      ],
      ['names.yaml', layout.plain({ nameReference: [{ group: GROUP, kind: KIND, fieldSpecs }] })],
    ]);
    return { files };
  },
};
