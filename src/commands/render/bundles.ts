import { groupsOf } from '../../kube/memo.js';
import { dataAt, withAt } from '../../kube/path.js';
import { identityOf, identityText } from '../../kube/workload.js';
import type { Deployer } from '../../repo/deployer.js';
import { loadDespiteDuplicates } from '../../repo/duplicate-keys.js';
import { claimName, validName } from '../../repo/names.js';
import { joinStreams } from '../../yaml/join.js';
import { printYaml } from '../../yaml/print.js';
import { haveSameData } from '../../yaml/same-data.js';
import { splitStream } from '../../yaml/stream.js';

// Manifests, sorted into files that can be applied.

/** What one deployer makes of one unit. */
export interface Part {
  component: string;
  environment: string | null;
  cluster?: string;
  deployer?: Deployer;
  /** That of the objects which name none. */
  namespace?: string;
  text: string;
}

/** The API server drops a namespace from any other such kind. */
const IS_OF_CLUSTER =
  /^(?:Cluster.|Namespace$|Node$|PersistentVolume$|APIService$|CSIDriver$|CustomResourceDefinition$)|(?:Class|WebhookConfiguration)$/;

/** The text of each object by its identity, with the namespace that its deployer gives it. */
function documentsOf({ text, namespace }: Part): [string, string][] {
  return [...splitStream(text, 'the manifests')].flatMap((raw): [string, string][] => {
    const { value } = loadDespiteDuplicates(raw, { readAs: 'helm' });
    if (value === null || value === undefined) return [];
    const identity = identityOf(dataAt(value));
    const own = raw.text.replace(/^\uFEFF?---\n/, '');
    if (identity.name === null) return [[own, own]];
    const staysAsItIs = identity.namespace !== null || !namespace || namespace === 'default';
    if (staysAsItIs || IS_OF_CLUSTER.test(identity.kind)) return [[identityText(identity), own]];
    const placed = printYaml(withAt(value, ['metadata', 'namespace'], namespace));
    return [[identityText({ ...identity, namespace }), placed]];
  });
}

/** The objects of one cluster. A part that has another version of one of them gets a file of its own. */
function apart(parts: readonly Part[]): { suffix: string; objects: Map<string, string> }[] {
  const files: ReturnType<typeof apart> = [];
  for (const part of parts) {
    const documents = documentsOf(part);
    const isSame = (one: string, other: string): boolean => one === other || haveSameData(one, other);
    const file = files.find(({ objects }) =>
      documents.every(([key, text]) => isSame(objects.get(key) ?? text, text)),
    );
    if (file) for (const [key, text] of documents) file.objects.set(key, text);
    else files.push({ suffix: validName(part.deployer?.resource?.name ?? ''), objects: new Map(documents) });
  }
  return files;
}

/** One text for each component, or where it is deployed in several clusters, for each of those. */
export const bundled = (parts: readonly Part[]): RenderedComponent[] =>
  [...groupsOf(parts, ({ component }) => component)].flatMap(([component, own]) => {
    const hasSeveral = new Set(own.map(({ cluster }) => cluster)).size > 1;
    const placeOf = ({ cluster, environment }: Part): string =>
      JSON.stringify([environment === cluster ? null : environment, cluster]);
    return [...groupsOf(own, placeOf).values()].flatMap((some) => {
      const { environment, cluster } = some[0] as Part;
      const taken = new Set<string>();
      return apart(some).map(({ suffix, objects }, _, { length }) => {
        const words = [hasSeveral && cluster, length > 1 && suffix].filter(Boolean);
        const name = words.join('-').replace(/[/\\]|^\.+/g, '-');
        const own = length > 1 ? claimName(name || 'other', taken) : name;
        const text = joinStreams([...objects.values()]);
        return { component, environment, text, ...(own && { cluster: own }) };
      });
    });
  });

export interface RenderedComponent {
  component: string;
  environment: string | null;
  /** Set where it is deployed in several. */
  cluster?: string;
  /** Its objects, each once. */
  text: string;
  /** Where it was written, as messages show it. */
  file?: string;
}
