import { execFileSync } from 'node:child_process';
import { format } from 'prettier';
import { parseDocument, visit } from 'yaml';
import { tools } from './project.js';

const sortedByYq = (text) => execFileSync(tools.yq, ['sort_keys(..)'], { input: text }).toString();
const reprinted = (text, options) => {
  const document = parseDocument(text, { version: '1.1' });
  visit(document, { Map: (_, map) => void map.items.sort((a, b) => (`${a.key}` < `${b.key}` ? -1 : 1)) });
  return document.toString({ directives: false, ...options });
};

/** What repositories run on their YAML. */
export const FORMATTERS = {
  prettier: (text) => format(text, { parser: 'yaml' }),
  narrowPrettier: (text) => format(text, { parser: 'yaml', singleQuote: true, tabWidth: 4, printWidth: 40 }),
  yamllint: (text) => text.replace(/(?<=\S) # tolerate/g, '  # tolerate'),
  crlf: (text) => text.replace(/\r?\n/g, '\r\n'),
  sorted: (text) => reprinted(text.replaceAll('\r', ''), { indentSeq: false }),
  ...(tools.yq && { yq: (text) => sortedByYq(text.replaceAll('\r', '')) }),
};
