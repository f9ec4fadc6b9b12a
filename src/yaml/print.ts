import { Document, Scalar, visit } from 'yaml';

/** Go reads more spellings as numbers than YAML 1.1 lists (`0X1F`, `0o7`, `1_e3`), and has a `=` type. */
const LOOKS_TYPED = /^(?:[-+.]*\d|=$|<<$)/;

function toDocument(value: unknown): Document {
  const document = new Document(value, { version: '1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && LOOKS_TYPED.test(scalar.value))
        scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document;
}

export interface PrintOptions {
  /** Spaces for each level. Default: 2. */
  indent?: number;
  /** Whether a list is indented under its key. Default: true. */
  indentSeq?: boolean;
}

/** Block YAML that YAML 1.1 and 1.2 readers both read as meant. Ends with a newline. */
export const printYaml = (value: unknown, options: PrintOptions = {}): string =>
  toDocument(value).toString({ lineWidth: 0, ...options });

/** The same on one line, in flow style, without a newline. */
export const printFlow = (value: unknown): string =>
  toDocument(value)
    .toString({ lineWidth: 0, collectionStyle: 'flow', flowCollectionPadding: false, blockQuote: false })
    .trimEnd();
