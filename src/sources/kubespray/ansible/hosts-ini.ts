import type { Position } from '../../../diagnostics/diagnostic.js';
import { parseExpression } from './expression.js';
import type { Statement } from './groups.js';
import { badHosts } from './host-pattern.js';
import { valueAt, type Scope } from './scope.js';

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const WORD_OR_COMMENT = /(?:[^\s'"\\#]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|#.*|\S/g;
const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/g;

/** As Python's shlex splits a line. */
function wordsOf(line: string, at: Position): string[] {
  const words = (line.match(WORD_OR_COMMENT) ?? []).filter((word) => !word.startsWith('#'));
  if (words.some((word) => /^['"\\]$/.test(word)))
    throw badHosts('a quote is not closed on this line', 'close it', at);
  const unquote = (_: string, escaped?: string, single?: string, double = ''): string =>
    escaped ?? single ?? double.replace(/\\(["\\])/g, '$1');
  return words.map((word) => word.replace(QUOTED, unquote));
}

/** A value is a Python literal where it can be read as one, and otherwise text. */
function scopeOf(assignments: readonly string[], at: Position): Scope {
  return new Map(
    assignments.map((assignment) => {
      const split = assignment.indexOf('=');
      if (split === -1) {
        const fix = "write name=value. On a host's line, put a value that has spaces in quotes";
        throw badHosts(`"${assignment}" does not set a variable`, fix, at);
      }
      const text = assignment.slice(split + 1).trim();
      const literal = parseExpression(text, 'python');
      return [assignment.slice(0, split).trim(), valueAt(literal === undefined ? text : literal, at)];
    }),
  );
}

export function readIniHosts(text: string, file: string): Statement[] {
  let [group, section] = ['ungrouped', 'hosts'];
  return text.split(/\r\n?|\n/).flatMap((untrimmed, index): Statement | [] => {
    const line = untrimmed.trim();
    const at = { file, line: index + 1, column: 1 };
    if (/^(?:[#;]|$)/.test(line)) return [];
    if (SECTION.test(line) || /^\[.*\]$/.test(line)) {
      [, group = '', section = 'hosts'] = SECTION.exec(line) ?? [];
      if (group === '' || !['hosts', 'children', 'vars'].includes(section))
        throw badHosts(`${line} is not a section`, 'write [group], [group:children] or [group:vars]', at);
      return { group, at, ...(section === 'vars' && { variables: new Map() }) };
    }
    if (section === 'vars') return { group, at, variables: scopeOf([line], at) };
    if (section === 'hosts') {
      const [hosts, ...assignments] = wordsOf(line, at);
      return { group, at, hosts, variables: scopeOf(assignments, at) };
    }
    const child = /^([^:\]\s]+)\s*(?:#.*)?$/.exec(line)?.[1];
    if (child) return { group, at, child };
    throw badHosts(`"${line}" is not the name of a group`, 'write one group on each line', at);
  });
}
