import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { throwOnErrors } from '../diagnostics/failure.js';
import { chooseFrom } from '../diagnostics/suggest.js';
import { getAt, isData, type Data, type Path } from '../kube/path.js';
import { parseLocated, type LocatedYaml } from '../yaml/located.js';
import type { RawDocument } from '../yaml/stream.js';
import { Cursor } from './cursor.js';
import { LAYER_KEYS } from './layer.js';
import { isTypedInSpec } from './spec.js';

// A stream is planned as the one component of a spec, so that all is checked as it is in a spec.

const STREAM = 'stream';
const CONFIG = 'functionConfig';
const SETTINGS = [...LAYER_KEYS, 'workloads', 'sets', 'kinds', 'crds', 'runTimePods', 'pools'];
const ENVELOPE = ['apiVersion', 'kind', 'metadata', 'immutable'];

/** A spec that has no components, with one for the stream. */
export const withStreamComponent = (spec: Data, workloads?: unknown): Data => ({
  ...spec,
  components: { [STREAM]: { manifests: '-', ...(workloads !== undefined && { workloads }) } },
});

/** A message as it reads to someone who never typed that component. */
export const withoutStreamComponent = (diagnostic: Diagnostic): Diagnostic => ({
  ...diagnostic,
  message: diagnostic.message.replace(`components.${STREAM}.`, ''),
});

/** Parsing with positions is slow, so the items are left out where the config is a block of its own. */
function parseConfig({ text, file, line }: RawDocument): LocatedYaml {
  const block = /^functionConfig:[ \t]*\r?\n(?:(?:[ #].*)?(?:\r?\n|$))*/m.exec(text);
  if (!block || /[ [{,]\*\w/.test(block[0])) return parseLocated(text, file, isTypedInSpec, line);
  const linesBefore = text.slice(0, block.index).split('\n').length - 1;
  return parseLocated(block[0], file, isTypedInSpec, line + linesBefore);
}

/** A ConfigMap holds only strings, so each is the YAML of a setting. */
function fromConfigMap(key: string, value: unknown, { file, line }: { file: string; line: number }): unknown {
  if (typeof value !== 'string') return value;
  const firstLine = value.includes('\n') ? line + 1 : line;
  const yaml = parseLocated(value, file, (path) => isTypedInSpec([key, ...path]), firstLine);
  throwOnErrors(yaml.duplicates.map(({ diagnostic }) => diagnostic));
  return yaml.value;
}

/** The `functionConfig` of a ResourceList, as a spec. Undefined when it has no settings. */
export function specOfFunctionConfig(
  resourceList: RawDocument,
  problems: Diagnostic[],
): LocatedYaml | undefined {
  const yaml = parseConfig(resourceList);
  const settings: Data = {};
  const places = new Map<unknown, Path>();
  const take = (parent: Cursor): void => {
    const [section, name] = [getAt(yaml.value, parent.path) ?? {}, parent.path.join('.')];
    const fix = `write its settings as keys: ${SETTINGS.join(', ')}`;
    if (!isData(section)) return parent.fail('wrong-type', `${name} must be a mapping`, fix);
    for (const [key, value] of Object.entries(section)) {
      const [cursor, isTop] = [parent.in(key), name === CONFIG];
      if (isTop && (key === 'spec' || key === 'data')) take(cursor);
      else if (places.has(key))
        cursor.fail('yaml-duplicate-key', `${CONFIG} has "${key}" twice`, 'keep one', cursor.keyAt);
      else if (SETTINGS.includes(key)) {
        places.set(key, cursor.path);
        settings[key] = parent.path[1] === 'data' ? fromConfigMap(key, value, cursor.at) : value;
      } else if (!(isTop && ENVELOPE.includes(key)) && !key.startsWith('x-')) {
        const message = `unknown key "${key}" in ${name}`;
        cursor.fail('unknown-key', message, chooseFrom(key, SETTINGS), cursor.keyAt);
      }
    }
  };
  take(new Cursor(yaml, problems, '', [CONFIG]));
  if (places.size === 0) return undefined;

  const typedAt = (path: Path): Path => {
    const [key, ...rest] = path[0] === 'components' ? path.slice(2) : path;
    return [...(places.get(key) ?? [CONFIG]), ...rest];
  };
  const { workloads, ...outer } = settings;
  return {
    value: withStreamComponent(outer, workloads),
    at: (path) => yaml.at(typedAt(path)),
    keyAt: (path) => yaml.keyAt(typedAt(path)),
    duplicates: yaml.duplicates.filter(({ path }) => path[0] === CONFIG),
    tagged: [],
  };
}
