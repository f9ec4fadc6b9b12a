import { compile } from 'json-schema-to-typescript';
import { format } from 'prettier';
import { expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import schema from '../../schemas/tolerate.schema.json' with { type: 'json' };

it('the type Spec is what the schema gives', async () => {
  // `x-` keys are a place for YAML anchors. As an index signature, they would let every misspelt key pass.
  const source = await compile(
    { ...structuredClone(schema), title: 'Spec', patternProperties: undefined },
    'Spec',
    {
      bannerComment:
        '// Printed from schemas/tolerate.schema.json by: npx vitest run test/spec/schema-type --update',
      ignoreMinAndMaxItems: true,
    },
  );
  await expect(await format(source, { ...manifest.prettier, parser: 'typescript' })).toMatchFileSnapshot(
    '../../src/spec/schema-type.ts',
  );
});
