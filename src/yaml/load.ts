import { CORE_SCHEMA, FAILSAFE_SCHEMA, loadAll, Type, YAMLException } from 'js-yaml';
import { InputError } from '../diagnostics/failure.js';
import { loadJson } from './json.js';
import { checkExpansion, MAX_DEPTH, MAX_EXPANSION, tooDeep, tooManyAliases } from './limits.js';
import { positionIn, splitStream, startOfContent, type RawDocument } from './stream.js';
import { duplicateKey, mergeConflictIn, syntaxError } from './syntax-error.js';

// Bulk reading goes through js-yaml, which is several times faster than `yaml` but keeps no positions.
// Version 4 takes, as Go does, brackets and quotes that continue on a line with too little indentation.

const merge = new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' });

const anyTag = (['scalar', 'sequence', 'mapping'] as const).map(
  (kind) => new Type('', { kind, multi: true }),
);

/** Go yq writes this, and js-yaml cannot read it as the first key below an anchor. */
const TAGGED_MERGE_KEY = /!!merge +<<(?= *:)/g;
const YES = /^(?:[yY]|[yY]es|YES|[oO]n|ON)$/;
const NO = /^(?:[nN]|[nN]o|NO|[oO]ff|OFF)$/;
const wordBoolean = new Type('!word-boolean', {
  kind: 'scalar',
  resolve: (text: string) => YES.test(text) || NO.test(text),
  construct: (text: string) => YES.test(text),
});

const kustomizeSchema = CORE_SCHEMA.extend({ implicit: [merge], explicit: anyTag });
const schemas = {
  kustomize: kustomizeSchema,
  helm: kustomizeSchema.extend({ implicit: [wordBoolean] }),
  text: FAILSAFE_SCHEMA.extend({ implicit: [merge], explicit: anyTag }),
};

export interface LoadOptions {
  /** Whose reading to follow: to helm a bare `yes` or `on` is a boolean. With `text`, every scalar is a string. Default: kustomize. */
  readAs?: keyof typeof schemas;
  /** Let the last of two equal keys win, as helm does. Default: that is an error. */
  lastKeyWins?: boolean;
  /** False to use the full parser even on JSON. The result is the same. Default: true. */
  shortcut?: boolean;
}

function explain(reason: string, offset: number, document: RawDocument): InputError {
  const conflict = mergeConflictIn(document);
  if (conflict) return new InputError(conflict);
  const at = positionIn(document, offset);
  if (reason.includes('maxDepth')) return tooDeep(at);
  if (reason.includes('maxTotalMergeKeys')) return tooManyAliases(at);
  const lineText = /^.*/.exec(document.text.slice(offset - at.column + 1))?.[0] ?? '';
  // An unquoted password may start with the sign of an alias or a tag, so its name is left out.
  if (reason !== 'duplicated mapping key')
    return new InputError(syntaxError(reason.replace(/(?<=alias|tag|handle) ["!].*/, ''), lineText, at));
  return new InputError(duplicateKey(/[^:"'\s]+/.exec(lineText.slice(at.column - 1))?.[0] ?? '', at));
}

/** An unrendered `{{ x }}` parses, as a map whose key is a map. Go refuses that. */
function rejectTemplate(value: unknown, document: RawDocument): void {
  const offset = document.text.search(/(?<=[:-] +)\{\{/);
  if (offset !== -1 && JSON.stringify(value).includes('{"[object Object]":')) {
    throw explain('a mapping is used as a key', offset, document);
  }
}

/** The data of one document; null when it is empty. Throws an InputError with its place in the stream. */
export function loadDocument(document: RawDocument, options: LoadOptions = {}): unknown {
  const { readAs = 'kustomize', lastKeyWins = false, shortcut = true } = options;
  const { text } = document;
  const settings = {
    schema: schemas[readAs],
    json: lastKeyWins,
    maxDepth: MAX_DEPTH,
    maxTotalMergeKeys: MAX_EXPANSION,
  };
  try {
    const json = shortcut ? loadJson(text) : undefined;
    const [value = null, ...more] = json ? [json] : loadAll(text, null, settings);
    if (more.some((each) => each !== null))
      throw explain('its lines end in CR alone; save it with LF or CRLF', 0, document);
    if (text.includes('&') && text.includes('*')) {
      checkExpansion(value, text.length, () => startOfContent(document));
    }
    if (text.includes('{{')) rejectTemplate(value, document);
    return value;
  } catch (failure) {
    if (!(failure instanceof YAMLException)) throw failure;
    const untagged = text.replace(TAGGED_MERGE_KEY, (key) => '<<'.padEnd(key.length));
    if (untagged !== text) return loadDocument({ ...document, text: untagged }, options);
    const offset = (failure.mark?.position ?? 0) + (text.startsWith('\uFEFF') ? 1 : 0);
    throw explain(failure.reason, Math.min(offset, text.length), document);
  }
}

/** The data of each document that is not empty. */
export const loadStream = (text: string, file: string, options?: LoadOptions): unknown[] =>
  [...splitStream(text, file)]
    .map((document) => loadDocument(document, options))
    .filter((value) => value !== null);
