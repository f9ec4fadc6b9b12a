import { generate } from '../../src/index.js';
import { editDocument } from '../../src/yaml/edit/index.js';
import { itReports } from '../support/diagnostics.js';

const typed = (text) => ({ 'tolerate.yaml': text });
const editing = (text) => () =>
  editDocument({ text, file: 'a.yaml', line: 1 }, [{ path: ['a', 'b'], items: [{ add: { key: 'c' } }] }]);

itReports(
  () => generate(),
  [
    ['yaml-alias', '*a', typed('use: [*a]')],
    ['yaml-code-fence', 'Markdown', typed('```yaml\nuse: [a]\n```')],
    ['yaml-conflict-marker', 'conflict', typed('skip: true\n<<<<<<< HEAD\nuse: [a]\n=======\n')],
    ['yaml-many-documents', 'document', typed('use: [a]\n---\nuse: [b]')],
    ['yaml-no-break-space', 'space', typed('skip: true\nuse:\u00a0a\nmode: merge')],
    ['yaml-not-editable', '"<<"', {}, editing('x: &x {a: {b: []}}\na: {b: []}\n<<: *x\n')],
    ['yaml-syntax', 'not valid YAML', typed('use: [a\nskip: true')],
    ['yaml-tab', 'tab', typed('components:\n\tapp: {}')],
    ['yaml-template', 'template', typed('skip: true\n{% if a %}\nuse: [a]')],
    ['yaml-wrong-shape', 'a.b', {}, editing('a: {b: text}\n')],
  ],
);
