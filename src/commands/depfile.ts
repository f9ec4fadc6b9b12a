/** make has no escape for some characters that holds on both sides of a rule. A wildcard stands in for those. */
const escape = (path: string): string =>
  path
    .replace(/[ #:]/g, '\\$&')
    .replace(/[\t\n;=|*[()]|\\(?![ #:])/g, '?')
    .replaceAll('$', '$$$$');

/** Only in a target does `%` start a pattern. */
const asTarget = (escaped: string): string => escaped.replaceAll('%', '\\%');

const rule = (targets: readonly string[], prerequisites: readonly string[]): string =>
  [`${targets.map(asTarget).join(' ')}:`, ...prerequisites].join(' \\\n  ');

/**
 * Rules that put the depfile out of date when an input or an output is changed or deleted. Each input gets an
 * empty rule, so that deleting one does not stop make.
 */
export function emitDepfile(depfile: string, outputs: readonly string[], inputs: readonly string[]): string {
  const [self, written, read] = [escape(depfile), outputs.map(escape), inputs.map(escape).sort()];
  const rules = [
    rule([self, ...written], read),
    rule([self], written),
    ...read.map((path) => rule([path], [])),
  ];
  return `${rules.join('\n')}\n`;
}
