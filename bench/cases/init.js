import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { run, sideBySide, tolerate, write } from '../measure.js';

const APPS = 500;

/** The peer lists the tree and reads each file as text. It parses nothing. */
const READ_ALL = `const fs = require('node:fs');
  (function visit(folder) {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      const path = folder + '/' + entry.name;
      if (entry.isDirectory()) visit(path);
      else fs.readFileSync(path, 'utf8');
    }
  })('.');`;

const object = (apiVersion, kind, name, rest) => stringify({ apiVersion, kind, metadata: { name }, ...rest });

function deployment(name) {
  const labels = { app: name };
  const env = Array.from({ length: 8 }, (_, index) => ({
    name: `SETTING_${index}`,
    value: `value-${index}`,
  }));
  const containers = [{ name, image: `example.com/${name}:1.0`, ports: [{ containerPort: 8080 }], env }];
  const tolerations = [{ key: 'pool', value: 'apps', effect: 'NoSchedule' }];
  const template = { metadata: { labels: { ...labels } }, spec: { containers, tolerations } };
  return object('apps/v1', 'Deployment', name, { spec: { selector: { matchLabels: labels }, template } });
}

/** Ten files for each app. In turn they are loose manifests, a kustomization and a HelmRelease. */
function appFiles(index) {
  const name = `app-${index}`;
  const data = Object.fromEntries(Array.from({ length: 20 }, (_, key) => [`key-${key}`, `value of ${key}`]));
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  const release = { spec: { chart: { spec: { chart: name, version: '1.0.0', sourceRef } }, values: data } };
  const files = {
    'main.yaml':
      index % 3 === 2 ? object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, release) : deployment(name),
    'service.yaml': object('v1', 'Service', name, {
      spec: { selector: { app: name }, ports: [{ port: 80 }] },
    }),
  };
  for (let each = 0; each < (index % 3 === 0 ? 7 : 6); each++)
    files[`config-${each}.yaml`] = object('v1', 'ConfigMap', `${name}-${each}`, { data });
  if (index % 3 > 0) files['kustomization.yaml'] = stringify({ resources: Object.keys(files) });
  return { ...files, 'README.md': `# ${name}\n` };
}

function writeRepo(folder, apps) {
  mkdirSync(join(folder, '.git'), { recursive: true });
  write(join(folder, '.gitignore'), '*.tgz\n*.local.yaml\nbin/\n');
  const spec = { url: 'https://charts.example.com' };
  write(
    join(folder, 'charts.yaml'),
    object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'charts', { spec }),
  );
  for (let index = 0; index < apps; index++) {
    for (const [name, text] of Object.entries(appFiles(index)))
      write(join(folder, `apps/team-${index % 20}/app-${index}`, name), text);
  }
  return folder;
}

export default function measure({ scratch }) {
  const [large, small] = [writeRepo(join(scratch, 'large'), APPS), writeRepo(join(scratch, 'small'), 3)];
  // Start-up is the same command on a repo of three apps.
  const net = (seconds) => () => seconds(large) - seconds(small);
  function init(cwd) {
    rmSync(join(cwd, 'tolerate.yaml'), { force: true });
    return run(tolerate('init', '-t', 'dedicated=infra:NoSchedule'), { cwd }).seconds;
  }
  const readAll = (cwd) => run([process.execPath, '-e', READ_ALL], { cwd }).seconds;
  return [
    {
      work: `\`init\` on ${APPS * 10} files, start-up aside`,
      peerName: 'Node: `readdirSync` and `readFileSync` of each, start-up aside',
      ...sideBySide(net(init), net(readAll), 21),
      target: 3,
    },
  ];
}
