export const GROUP = 'db.example.com';

export const custom = (apiVersion, kind, spec, name = 'one') => ({
  apiVersion,
  kind,
  metadata: { name },
  spec,
});

export const store = (spec, name) => custom(`${GROUP}/v1`, 'Store', spec, name);

/** The schema of a mapping. */
export const part = (properties, more) => ({ type: 'object', properties, ...more });

export const LIST = { type: 'array', items: part({ key: { type: 'string' }, effect: { type: 'string' } }) };

/** The schemas of a toleration list with a node selector beside it. */
export const PLACED = {
  tolerations: LIST,
  nodeSelector: { type: 'object', additionalProperties: { type: 'string' } },
};

/** The CRD of Store, with the properties of `spec` in each version. */
export const crdOf = (...specs) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `stores.${GROUP}` },
  spec: {
    group: GROUP,
    names: { kind: 'Store', plural: 'stores' },
    versions: specs.map((spec, index) => ({
      name: `v${index + 1}`,
      schema: { openAPIV3Schema: part({ spec: part(spec), status: part(PLACED) }) },
    })),
  },
});
