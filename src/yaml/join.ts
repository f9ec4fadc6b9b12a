/** What must stand before a file, for it to start a document of its own. */
function opener(text: string, isFirst: boolean): string {
  // kubectl reads a stream that starts with a brace as JSON, where "---" is an error.
  if (isFirst) return /^\s*[{[]/.test(text) ? '---\n' : '';
  if (/^(?:[ \t]*(?:#.*)?\r?\n)*%/.test(text)) return '...\n';
  return /^---\s/.test(text) ? '' : '---\n';
}

/** Several files as one stream, in which their documents stay apart. */
export function joinStreams(texts: readonly string[]): string {
  const filled = texts.filter((text) => text !== '');
  if (filled.length < 2) return filled[0] ?? '';
  return filled
    .map((text) => text.replace(/^\uFEFF/, ''))
    .map((text, index) => opener(text, index === 0) + text + (text.endsWith('\n') ? '' : '\n'))
    .join('');
}
