const escape = (path: string): string => path.replace(/[ \t#:*?[%]/g, '\\$&').replaceAll('$', '$$$$');

/** A make rule. Each input gets an empty rule too, so that deleting one does not stop make. */
export function emitDepfile(targets: readonly string[], inputs: readonly string[]): string {
  const spell = (paths: readonly string[]): string[] =>
    paths.filter((path) => !/[\n;=]/.test(path)).map(escape);
  const prerequisites = spell(inputs).sort();
  const rule = [`${spell(targets).join(' ')}:`, ...prerequisites].join(' \\\n  ');
  return `${[rule, ...prerequisites.map((path) => `${path}:`)].join('\n')}\n`;
}
