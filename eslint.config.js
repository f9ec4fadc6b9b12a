import js from '@eslint/js';
import tseslint from 'typescript-eslint';

const shared = ['diagnostics', 'yaml'];

/** What each folder of src/ may import: `uses` freely, `types` by `import type` only. */
const layers = {
  kube: { uses: [], pure: true },
  diagnostics: { uses: [], pure: true },
  yaml: { uses: ['diagnostics'], pure: true },
  io: { uses: shared },
  spec: { uses: [...shared, 'kube'], pure: true },
  plan: { uses: [...shared, 'kube'], types: ['spec'], pure: true },
  forms: { uses: [...shared, 'kube'], types: ['plan'], pure: true },
  reports: { uses: [...shared, 'kube'], types: ['plan'], pure: true },
  cli: { uses: [...shared, 'commands', 'reports'] },
};

function layerRules([folder, { uses, types = [], pure = false }]) {
  const barred = Object.keys(layers).filter((other) => other !== folder && !uses.includes(other));
  const from = (others) => `^(\\.\\.\\x2f)+(${others.join('|')})\\x2f`;
  const patterns = barred.map((other) => ({
    regex: from([other]),
    allowTypeImports: types.includes(other),
    message: `${folder}/ may not import ${other}/: see docs/architecture.md.`,
  }));
  if (pure) patterns.push({ regex: '^node:(?!path$)', message: `${folder}/ is pure.` });
  else if (folder !== 'io')
    patterns.push({ regex: '^node:(fs|child_process)', message: 'The outside world is behind io/.' });
  return {
    files: [`src/${folder}/**/*.ts`],
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', { patterns }],
      'no-restricted-syntax': [
        'error',
        {
          selector: `ImportExpression[source.value=/${from(barred)}/]`,
          message: `${folder}/ may not load this folder: see docs/architecture.md.`,
        },
      ],
      'no-restricted-globals': ['error', ...(pure ? ['process', 'console'] : ['console'])],
    },
  };
}

export default tseslint.config(
  { ignores: ['dist', '.tools'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['**/*.js'],
    languageOptions: {
      globals: Object.fromEntries(
        ['process', 'console', 'URL', 'Buffer', 'performance', 'fetch', 'setTimeout'].map((name) => [
          name,
          'readonly',
        ]),
      ),
    },
  },
  {
    files: ['src/**/*.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['**/*.cjs'],
    languageOptions: { sourceType: 'commonjs', globals: { process: 'readonly', __dirname: 'readonly' } },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    // yargs infers the type of each argument from these.
    files: ['src/cli/options.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': 'off' },
  },
  Object.entries(layers).map(layerRules),
);
