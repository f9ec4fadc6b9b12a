import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import tseslint from 'typescript-eslint';

const shared = ['diagnostics', 'yaml'];
const middle = [...shared, 'kube', 'io', 'fields', 'plan'];
const pipeline = [...middle, 'forms', 'repo', 'routes', 'prove', 'place'];
const sourceNames = readdirSync(new URL('src/sources', import.meta.url)).filter(
  (name) => !name.includes('.'),
);

/** What each folder of src/ may import: `uses` freely, `types` by `import type` only. */
const folders = {
  kube: { uses: [], pure: true },
  diagnostics: { uses: [], pure: true },
  yaml: { uses: ['diagnostics'], pure: true },
  io: { uses: shared },
  fields: { uses: [...shared, 'kube'], types: ['spec'], pure: true },
  spec: { uses: [...shared, 'kube', 'fields'], types: ['forms'], pure: true },
  plan: { uses: [...shared, 'kube', 'fields'], types: ['spec'], pure: true },
  forms: { uses: [...shared, 'kube'], types: ['plan'], pure: true },
  reports: { uses: [...shared, 'kube', 'fields'], types: ['plan'], pure: true },
  repo: { uses: [...middle, 'forms'], types: ['spec'] },
  routes: { uses: [...middle, 'forms', 'repo'], types: ['spec'] },
  prove: { uses: [...middle, 'repo'], types: ['spec'] },
  place: { uses: [...middle, 'forms', 'repo', 'routes', 'prove'], types: ['spec'] },
  charts: { uses: pipeline, types: ['spec'] },
  sources: { uses: [...pipeline, 'spec', 'charts'] },
  commands: { uses: [...pipeline, 'spec', 'charts', 'sources', 'reports'] },
  cli: { uses: [...shared, 'kube', 'io', 'commands', 'reports'] },
};

/** No source knows another, and only a spec that is an inventory is read past the list of sources. */
function sourcePatterns(folder) {
  const message = 'Reach a source through sources/index.ts: see docs/architecture.md.';
  const names = sourceNames.filter((name) => folder === 'sources' || name !== 'kubespray').join('|');
  return [
    { regex: `^(\\.\\.\\x2f)+(sources\\x2f)${folder === 'sources' ? '?' : ''}(${names})\\x2f`, message },
  ];
}

/** The spec reader checks what is typed. After it, only a route knows which one it is. */
const TEST_OF_EMIT = {
  selector:
    ':matches(BinaryExpression, SwitchStatement, CallExpression[callee.property.name="includes"]) > ' +
    ':matches(Identifier[name="emit"], MemberExpression[property.name="emit"], ' +
    'MemberExpression[property.name="name"]:matches([object.name="route"], [object.property.name="route"]))',
  message: 'Ask the route what it does, and not for its name: see docs/architecture.md.',
};

function importRules([folder, { uses, types = [], pure = false }]) {
  const barred = Object.keys(folders).filter((other) => other !== folder && !uses.includes(other));
  const from = (others) => `^(\\.\\.\\x2f)+(${others.join('|')})\\x2f`;
  const patterns = barred.map((other) => ({
    regex: from([other]),
    allowTypeImports: types.includes(other),
    message: `${folder}/ may not import ${other}/: see docs/architecture.md.`,
  }));
  patterns.push(...sourcePatterns(folder));
  if (pure) patterns.push({ regex: '^node:(?!path$)', message: `${folder}/ is pure.` });
  else if (folder !== 'io')
    patterns.push({ regex: '^node:(fs|child_process)', message: 'The outside world is behind io/.' });
  if (['repo', 'routes', 'prove', 'place', 'sources'].includes(folder))
    patterns.push({
      regex: 'io\\x2fread\\.js$',
      importNames: ['kindOf', 'readTextIfPresent'],
      message: 'Ask Files, which has the changes of the run.',
    });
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
        ...(['routes', 'spec'].includes(folder) ? [] : [TEST_OF_EMIT]),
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
    languageOptions: {
      sourceType: 'commonjs',
      globals: { process: 'readonly', Buffer: 'readonly', __dirname: 'readonly' },
    },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    // yargs infers the type of each argument from these.
    files: ['src/cli/options.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': 'off' },
  },
  Object.entries(folders).map(importRules),
);
