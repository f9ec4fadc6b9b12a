import fc from 'fast-check';
import { stringify } from 'yaml';
import { VARIABLE } from './support.js';

const GROUPS = ['site', 'k8s_cluster', 'Zone-b', 'etcd', 'kube_control_plane', 'kube_node', 'rack', 'a_pool'];
/** Patterns, with some of the hosts that they stand for. */
const HOSTS = {
  'cp[01:03]': ['cp01', 'cp02'],
  'node-[a:e:2]': ['node-a', 'node-c'],
  'r[9:10]n[0:1]:2222': ['r9n0', 'r9n1'],
  'odd[:1]:22': ['odd0', 'odd0:22'],
  cp02: ['cp02'],
  'boss.example.com:22': ['boss.example.com'],
  '10.0.0.7': ['10.0.0.7'],
};
const VARS_FILES = [
  '',
  '.yml',
  '.yaml',
  '.json',
  '.yml.bak',
  '/a.yml',
  '/a/z.yml',
  '/b',
  '/c.d/e.yml',
  '/.z.yml',
];

const python = (value) => JSON.stringify(value).replaceAll('"', "'").replaceAll(':', ': ');

function iniOf(groups, { pick, shuffle }) {
  const inline = ([name, value]) => ` ${name}=${pick([`"${python(value)}"`, `'${JSON.stringify(value)}'`])}`;
  const sections = groups.flatMap(({ name, hosts, children, vars }) => [
    [
      `[${name}]`,
      ...hosts.map(([host, own]) => host + Object.entries(own).map(inline).join('') + pick(['', ' # a'])),
    ],
    [`[${name}:children]`, ...children],
    [
      `[${name}:vars]`,
      ...Object.entries(vars).map(([key, value]) => key + pick(['=', ' = ']) + python(value)),
    ],
  ]);
  return `; hosts\n${shuffle(sections).flat().join('\n')}\n`;
}

function yamlOf(groups, { pick }) {
  const nameOnly = (names) => Object.fromEntries(names.map((name) => [name, null]));
  const tree = Object.fromEntries(
    groups.map(({ name, hosts, children, vars }) => [
      name,
      { hosts: Object.fromEntries(hosts), children: nameOnly(children), vars },
    ]),
  );
  const { all, ...others } = tree;
  return stringify(pick([tree, { all: { ...all, children: others } }]));
}

/** The files of a random inventory, in which each place that sets a variable gives it a list of its own. */
export function randomInventory(seed) {
  const [numbers] = fc.sample(fc.noBias(fc.infiniteStream(fc.nat())), { seed, numRuns: 1 });
  const below = (limit) => numbers.next().value % limit;
  const chance = (percent) => below(100) < percent;
  const pick = (items) => items[below(items.length)];
  const shuffle = (items) =>
    items
      .map((item) => [below(1e6), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  const some = (items, percent) => shuffle(items).filter(() => chance(percent));

  let count = 0;
  const list = (place) => [{ key: `${place}-${count++}`, operator: 'Exists' }];
  const variables = (place, percent) => ({
    ...(chance(percent) && {
      [VARIABLE]: chance(20) ? pick(['{{ shared }}', '{{ shared + more }}']) : list(place),
    }),
    ...(chance(percent) && { [pick(['shared', 'more'])]: list(`shared-${place}`) }),
    ...(chance(30) && { ansible_group_priority: below(4) }),
  });

  // A group's children come after it in this order, so there is no loop.
  const names = shuffle(GROUPS.filter((name) => name === 'kube_control_plane' || chance(80)));
  const groups = names.map((name, index) => {
    const children = some(names.slice(index + 1), 25).slice(0, name === 'kube_control_plane' ? 1 : 3);
    const hosts = some(Object.keys(HOSTS), name === 'kube_control_plane' && children.length > 0 ? 10 : 50);
    if (children.length === 0 && hosts.length === 0) hosts.push('cp02');
    return {
      name,
      children,
      hosts: hosts.map((host) => [host, variables('host-line', 4)]),
      vars: variables('group-line', 40),
    };
  });
  groups.push({
    name: 'all',
    hosts: [],
    children: [],
    vars: { shared: list('shared'), more: list('more'), [VARIABLE]: list('all') },
  });

  const files = pick([
    () => ({ [pick(['hosts', 'inventory.ini'])]: iniOf(groups, { pick, shuffle }) }),
    () => ({ [pick(['hosts.yaml', 'prod.yml'])]: yamlOf(groups, { pick }) }),
    () => ({
      '1-hosts.ini': iniOf(groups, { pick, shuffle }),
      '2-more.yml': yamlOf(
        some(groups.slice(0, -1), 40)
          .concat(groups.at(-1))
          .map((group) => ({ ...group, hosts: [], vars: variables('second-file', 40) })),
        { pick },
      ),
    }),
  ])();
  const hostsFiles = Object.keys(files);

  const addVars = (folder, owners, percent) => {
    for (const owner of owners) {
      const endings = some(VARS_FILES, percent);
      const hasFolder = endings.some((ending) => ending.startsWith('/'));
      for (const ending of endings.filter((each) => each !== '' || !hasFolder))
        files[`${folder}/${owner}${ending}`] = (ending === '.json' ? JSON.stringify : stringify)(
          variables(folder, 60),
        );
    }
  };
  addVars('group_vars', ['all', ...GROUPS], pick([0, 10, 30]));
  addVars('host_vars', new Set(Object.values(HOSTS).flat()), pick([0, 0, 20]));
  return { files, named: hostsFiles.length === 1 ? pick(['', hostsFiles[0]]) : '' };
}
