/** A string in a mark, as JSON spells it. */
export const STRING = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[\da-f]{4})*"`;

export const unquoted = (text: string, eol: string): string =>
  (JSON.parse(text) as string).replaceAll('\n', eol);

/** FNV-1a. It only has to notice a person's edit, and ignores the line ends that Git may convert. */
export function checksum(text: string): string {
  let hash = 0x811c9dc5;
  for (const character of text.replaceAll('\r', '').trimEnd()) {
    hash = Math.imul(hash ^ (character.codePointAt(0) ?? 0), 0x01000193);
  }
  return (hash >>> 1).toString(36).padStart(6, '0');
}
