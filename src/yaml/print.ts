import { Document, Scalar, visit, type ToStringOptions } from 'yaml';

/** Go reads more spellings as numbers than YAML 1.1 lists (`0X1F`, `0o7`, `1_e3`), and has a `=` type. */
const LOOKS_TYPED = /^(?:[-+.]*\d|=$|<<$)/;

/** Characters that Go refuses or reads as line breaks, and that `yaml` and JSON leave bare even in quotes. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** In flow style a line break would span lines, and Go ends a plain scalar at `?` and some `:`. */
const UNSAFE_IN_FLOW = /[\n?:]/;

/** For text in which such characters stand only inside double quotes. */
export const escapeUnprintable = (text: string): string =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** A block scalar of nothing but blanks has no line from which a reader could tell its indentation. */
const needsQuotes = (text: string): boolean =>
  LOOKS_TYPED.test(text) || text.search(UNPRINTABLE) !== -1 || /^\s+$/.test(text);

function print(value: unknown, options: ToStringOptions): string {
  const isFlow = options.collectionStyle === 'flow';
  const document = new Document(value, {
    version: '1.1',
    aliasDuplicateObjects: false,
    // With the merge type, the string "<<" is printed bare whatever its quoting.
    merge: false,
    customTags: (tags) => tags.filter((tag) => typeof tag === 'string' || !tag.tag.endsWith(':merge')),
  });
  visit(document, {
    Scalar(_, scalar) {
      const { value: text } = scalar;
      if (typeof text !== 'string') return;
      if (needsQuotes(text) || (isFlow && UNSAFE_IN_FLOW.test(text))) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return escapeUnprintable(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, ...options }));
}

/** Block YAML that YAML 1.1 and 1.2 readers both read as meant. Ends with a newline. */
export const printYaml = (value: unknown): string => print(value, {});

/** The same on one line, in flow style, without a newline. */
export const printFlow = (value: unknown): string =>
  print(value, { collectionStyle: 'flow', flowCollectionPadding: false, blockQuote: false }).trimEnd();
