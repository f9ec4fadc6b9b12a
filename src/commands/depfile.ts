/** make has no escape for some characters that holds on both sides of a rule. A wildcard stands in for those. */
const escape = (path: string): string =>
  path
    .replace(/[ #:]/g, '\\$&')
    .replace(/[\t\n;=|*[()]|\\(?![ #:])/g, '?')
    .replaceAll('$', '$$$$');

/** Only in a target does `%` start a pattern. */
const asTarget = (escaped: string): string => escaped.replaceAll('%', '\\%');

/** A make rule. Each input gets an empty rule too, so that deleting one does not stop make. */
export function emitDepfile(targets: readonly string[], inputs: readonly string[]): string {
  const prerequisites = inputs.map(escape).sort();
  const rule = [`${targets.map(escape).map(asTarget).join(' ')}:`, ...prerequisites].join(' \\\n  ');
  return `${[rule, ...prerequisites.map((path) => `${asTarget(path)}:`)].join('\n')}\n`;
}
