// After a change to a message, print the output in the pages again, and read the diff:
// node build.js && npx vitest run --mode long test/manual/pages -u
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { objectsOf, tools } from '../support/project.js';
import { root } from '../support/tools.js';
import { hasTranscript, replay, terminal } from './transcript.js';

const read = (page) => readFileSync(join(root, page), 'utf8');
const real = [tools.helm4, tools.kustomize];
const howTos = readdirSync(join(root, 'docs/how-to')).map((name) => `docs/how-to/${name}`);
const pages = ['README.md', 'docs/tutorial.md', ...howTos.filter((page) => hasTranscript(read(page)))];

it.skipIf(!real.every(Boolean)).each(pages)('%s shows what its commands print', async (page) => {
  await expect(replay(read(page), terminal(real))).toMatchFileSnapshot(join(root, page));
});

describe('with nothing but Node, the README', () => {
  const [first, kubespray] = read('README.md').match(/(?<=npm start -- )[^#\n]*/g);

  it('starts with a command that prints values and a patch, and no message', () => {
    const { status, printed } = terminal([], '').run(`tolerate ${first}`);
    expect(status).toBe(0);
    expect(printed).not.toMatch(/warning|notice/);
    const [values, component] = objectsOf(printed);
    expect(values.controller.tolerations.map(({ key }) => key)).toEqual(['CriticalAddonsOnly', 'dedicated']);
    expect(component.patches[0].patch).toContain('key: dedicated');
  });

  it("gives kubespray's default for the cilium operator", () => {
    const { status, printed } = terminal([], '').run(`tolerate ${kubespray}`);
    expect(status).toBe(0);
    expect(printed).toContain('\noperator:\n  tolerations:\n    - operator: Exists\n');
  });
});

describe('the index of the examples', () => {
  const rows = [...read('examples/README.md').matchAll(/^\| \[(.+?)\]\(.*?\) \| (.*) \| `(.*)` \|$/gm)];

  it('has a row for each', () => {
    const examples = readdirSync(join(root, 'examples')).filter((name) => name !== 'README.md');
    expect(rows.map(([, name]) => name).sort()).toEqual(examples.sort());
  });

  it.skipIf(![...real, tools.helmfile, tools.make].every(Boolean))(
    'gives commands that work in a clone',
    () => {
      const shell = terminal([...real, tools.helmfile]);
      for (const [, name, about, command] of rows) {
        const { status, printed } = shell.run(command);
        expect(status, `${name}: ${printed}`).toBe(about.includes('exits with 1') ? 1 : 0);
      }
    },
  );
});
