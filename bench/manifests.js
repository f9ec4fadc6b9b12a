// Manifests for the benchmarks. The same arguments give the same bytes.
import { load } from 'js-yaml';

const deployment = (name, index) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  namespace: team-${index % 50}
  labels:
    app: ${name}
spec:
  replicas: ${1 + (index % 3)}
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
${index % 4 === 0 ? '      tolerations:\n        - key: spot\n          operator: Exists\n' : ''}\
      containers:
        - name: app
          image: registry.example/${name}:1.${index % 20}.0
          ports:
            - containerPort: 8080
          resources:
            requests:
              cpu: 100m
`;

const service = (name, index) => `apiVersion: v1
kind: Service
metadata:
  name: ${name}
  namespace: team-${index % 50}
spec:
  selector:
    app: ${name}
  ports:
    - name: http
      port: 80
      targetPort: 8080
`;

const indented = (text, spaces) => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const field = (name) => `${name}:
  description: |-
    ${name} configures one part of the managed instance. When it is left out, the
    operator picks a value. More info: https://docs.example/reference#${name}
  type: string
`;

const section = (name) => `${name}:
  description: Settings for ${name}.
  type: object
  properties:
${indented(times(20, (index) => field(`setting${index}`)).join(''), 4)}`;

/** As in real ones, the schema mentions tolerations, so a search for that word will not rule it out. */
const definition = (index) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widget${index}s.example.com
spec:
  group: example.com
  names:
    kind: Widget${index}
    plural: widget${index}s
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
${indented(['tolerations', ...times(80, (each) => `part${each}`)].map(section).join(''), 12)}`;

/** Deployments, each with its Service. One in four has a toleration already. */
export const applications = (count) =>
  times(count, (index) => [deployment(`app-${index}`, index), service(`app-${index}`, index)])
    .flat()
    .join('---\n');

/** What an operator's chart renders: CRDs of half a megabyte each, and a few workloads. */
export const operatorRender = (definitions) =>
  [...times(definitions, definition), applications(8)].join('---\n');

/** A Deployment as a cluster returns it. */
function liveDeployment(index) {
  const object = load(deployment(`app-${index}`, index));
  object.metadata.annotations = {
    'deployment.kubernetes.io/revision': '1',
    'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(object)}\n`,
  };
  const condition = {
    lastUpdateTime: '2025-01-01T00:00:00Z',
    message: `ReplicaSet "app-${index}-5d4f8c7b9" has successfully progressed.`,
    status: 'True',
    type: 'Progressing',
  };
  return { ...object, status: { conditions: [condition], replicas: object.spec.replicas } };
}

/** The data of `kubectl get deployments -A`. */
export const deploymentList = (count) => ({
  apiVersion: 'v1',
  items: times(count, liveDeployment),
  kind: 'List',
  metadata: { resourceVersion: '' },
});
