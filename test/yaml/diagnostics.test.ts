import { generate } from '../../src/index.js';
import { editDocument } from '../../src/yaml/edit/index.js';
import { itReports } from '../support/diagnostics.js';

const typed = (text) => ({ 'tolerate.yaml': text });
const editing = (text) => () =>
  editDocument({ text, file: 'a.yaml', line: 1 }, [{ path: ['a', 'b'], items: [{ add: { key: 'c' } }] }]);

itReports(
  () => generate(),
  [
    ['yaml-syntax', '*a', typed('use: [*a]')],
    ['yaml-syntax', 'Markdown', typed('```yaml\nuse: [a]\n```')],
    ['yaml-syntax', 'conflict', typed('skip: true\n<<<<<<< HEAD\nuse: [a]\n=======\n')],
    ['yaml-syntax', 'document', typed('use: [a]\n---\nuse: [b]')],
    ['yaml-syntax', 'space', typed('skip: true\nuse:\u00a0a\nmode: merge')],
    ['cannot-edit', '"<<"', {}, editing('x: &x {a: {b: []}}\na: {b: []}\n<<: *x\n')],
    ['yaml-syntax', 'not valid YAML', typed('use: [a\nskip: true')],
    ['yaml-syntax', 'tab', typed('components:\n\tapp: {}')],
    ['yaml-syntax', 'template', typed('skip: true\n{% if a %}\nuse: [a]')],
    ['wrong-type', 'a.b', {}, editing('a: {b: text}\n')],
  ],
);
