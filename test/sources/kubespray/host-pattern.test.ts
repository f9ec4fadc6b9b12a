import { expect, it } from 'vitest';
import { expandHosts } from '../../../src/sources/kubespray/ansible/host-pattern.js';

it.each([
  ['n[08:10]', ['n08', 'n09', 'n10']],
  ['n[9:10]-[a:e:4].lan:22', ['n9-a.lan', 'n9-e.lan', 'n10-a.lan', 'n10-e.lan']],
  ['n[:1]', ['n0', 'n1']],
  ['n[:1]:22', ['n0:22', 'n1:22']],
  ['2001:db8::1', ['2001:db8::1']],
  ['[2001:db8::1]:22', ['2001:db8::1']],
])('expands %s as Ansible does', (pattern, names) => {
  expect(expandHosts(pattern, { file: 'hosts', line: 1, column: 1 })).toEqual(names);
});
