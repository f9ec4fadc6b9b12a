import { Ajv, type ValidateFunction } from 'ajv';
import schema from '../../schemas/tolerate.schema.json' with { type: 'json' };

export const ajv = new Ajv({
  allErrors: true,
  verbose: true,
  allowUnionTypes: true,
  inlineRefs: false,
  // Counting code points would need a helper that the compiled module cannot import.
  unicode: false,
  logger: false,
  code: { source: true, esm: true },
});

/** The bundle replaces this module with the code that Ajv compiles here. */
export const validateSpec: ValidateFunction = ajv.compile(schema);
