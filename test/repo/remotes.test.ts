import { expect, it } from 'vitest';
import { Context } from '../../src/repo/context.js';
import { isRemoteOf } from '../../src/repo/remotes.js';
import { Repository } from '../../src/repo/repository.js';
import { commit, git } from '../commands/gate/support.js';
import { project } from '../support/project.js';

const [OWN, VENDOR] = ['https://git.example/own.git', 'git@git.example:vendor.git'];

it('every checkout knows its own remotes, and takes no submodule for one', () => {
  const p = commit(project({ 'README.md': '' }));
  git(p, 'remote', 'add', 'origin', OWN);
  git(p, 'submodule', 'add', '-q', commit(project({ 'README.md': '' })).dir, 'vendor');
  git(p, 'submodule', 'set-url', 'vendor', VENDOR);
  git(p, 'worktree', 'add', '-q', 'linked');
  const remotesIn = (name) =>
    [OWN, VENDOR].filter((url) =>
      isRemoteOf(new Repository(p.path(name), p.path(name), new Context(new Map())), url),
    );
  expect(['.', 'linked', 'vendor'].map(remotesIn)).toEqual([[OWN], [OWN], [VENDOR]]);
});
