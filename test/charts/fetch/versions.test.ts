import { describe, expect, it } from 'vitest';
import { satisfies } from '../../../src/charts/fetch/versions.js';
import { project, tools } from '../../support/project.js';

const VERSIONS = ['0.0.3', '1.0.0', 'v1.2.0', '1.2.5+a', '1.3.0-rc.1', '1.10.0', '2.0.0'];
const CONSTRAINTS = [
  ...['1.2.0', 'v1.0.0', '1.2', '1.x', '*', '~1.2', '^1.2.0', '^0.0.3', '>1.2', '<=1.2', '=> 1.2.5'],
  ...[
    '>=1.0.0, <2.0.0',
    '>= 1.0.0 != 1.2.0',
    '1.0 - 1.2.5',
    '1.0.0 || 2.x',
    '>=1.0.0-0',
    '>=1.0-0',
    '1.x.x-0',
  ],
];

describe.skipIf(!tools.helm4)('satisfies', () => {
  it.each(CONSTRAINTS)('takes for %s what helm takes', (constraint) => {
    const web = VERSIONS.map((version) => ({ apiVersion: 'v2', name: 'web', version, urls: ['web.tgz'] }));
    const p = project({
      'list.yaml': { repositories: [{ name: 'a', url: 'http://127.0.0.1:9' }] },
      'a-index.yaml': { apiVersion: 'v1', entries: { web } },
    });
    const flags = ['--repository-config=list.yaml', '--repository-cache=.', '--versions', '--output=json'];
    const found = JSON.parse(p.exec(tools.helm4, ['search', 'repo', ...flags, `--version=${constraint}`]));
    expect(VERSIONS.filter((version) => satisfies(version, constraint)).sort()).toEqual(
      found.map(({ version }) => version).sort(),
    );
  });
});
