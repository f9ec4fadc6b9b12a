import { strictEqual } from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { root } from '../../test/support/tools.js';
import { CHARTS, VERSION, writeChart } from '../flux-charts.js';
import { writeRepository } from '../flux-repository.js';
import { measured, run, summary, tolerate, write } from '../measure.js';

export const needs = ['helm4', 'kustomize'];

const ROUNDS = 3;
const COMMANDS = [
  { name: '`generate --check`, warm,', command: tolerate('generate', '--check'), target: 0.15 },
  { name: '`verify --strict`', command: tolerate('verify', '--strict'), target: 1.2 },
];

/** A Helm repository on loopback, with an archive of each chart in `folder`. */
async function serveCharts(helm, folder, options) {
  mkdirSync(folder);
  run(
    [
      helm,
      'package',
      '-d',
      folder,
      ...Object.keys(CHARTS).map((name) => writeChart(`${folder}-sources`, name)),
    ],
    options,
  );
  run([helm, 'repo', 'index', folder], options);
  const server = spawn(process.execPath, [join(root, 'bench/serve.js'), folder]);
  const [address] = await once(server.stdout, 'data');
  return { url: String(address).trim(), stop: () => server.kill() };
}

/** Builds each folder and renders each HelmRelease in it, one after the other. Only the tools' own time counts. */
function withPlainTools({ helm4, kustomize, scratch }, folders, archives, options) {
  let seconds = 0;
  const timed = (command) => {
    const result = run(command, options);
    seconds += result.seconds;
    return result.stdout;
  };
  const objects = folders.flatMap((folder) => loadAll(timed([kustomize, 'build', folder])));
  const renders = objects
    .filter(({ kind }) => kind === 'HelmRelease')
    .map(({ metadata: { name, namespace }, spec: { chart, values } }) => {
      const archive = join(archives, `${chart.spec.chart}-${VERSION}.tgz`);
      const file = write(join(scratch, 'values.json'), JSON.stringify(values));
      return timed([helm4, 'template', name, archive, '-n', namespace, '-f', file]);
    });
  const count = (pattern) => renders.join('').match(pattern)?.length ?? 0;
  strictEqual(count(/key: dedicated$/gm), count(/^ +containers:$/gm), 'a pod lacks the toleration');
  return seconds;
}

function compare(tools, url, archives, env) {
  const { scratch, releases } = tools;
  const [many, few] = [releases, releases / 10].map((count) => {
    const options = { cwd: join(scratch, `repository-${count}`), env };
    const folders = writeRepository(options.cwd, count, url);
    run(tolerate('generate'), options);
    return { options, folders };
  });
  const rounds = Array.from({ length: ROUNDS }, () => ({
    peer: withPlainTools(tools, many.folders, archives, many.options),
    ours: COMMANDS.map(({ command }) => ({
      many: measured(command, many.options, scratch),
      few: measured(command, few.options, scratch),
    })),
  }));
  return COMMANDS.flatMap(({ name, target }, index) => {
    const row = (pair) => summary(rounds.map(({ peer, ours }) => pair({ peer, ...ours[index] })));
    const work = `${name} on ${releases} releases in 3 clusters`;
    const scaling = { peerName: `itself on ${releases / 10}`, target: 11 };
    return [
      {
        work,
        peerName: 'kustomize and helm, once for each',
        target,
        ...row(({ many, peer }) => [many.seconds, peer]),
      },
      { work, ...scaling, ...row(({ many, few }) => [many.seconds, few.seconds]) },
      {
        work: `${work}, memory`,
        ...scaling,
        unit: 'MB',
        ...row(({ many, few }) => [many.megabytes, few.megabytes]),
      },
    ];
  });
}

export default async function measure(tools) {
  const { helm4, kustomize, scratch } = tools;
  const env = {
    TOLERATE_HELM: helm4,
    TOLERATE_KUSTOMIZE: kustomize,
    XDG_CACHE_HOME: join(scratch, 'cache'),
    XDG_CONFIG_HOME: join(scratch, 'config'),
  };
  const archives = join(scratch, 'charts');
  const { url, stop } = await serveCharts(helm4, archives, { env });
  try {
    return compare(tools, url, archives, env);
  } finally {
    stop();
  }
}
