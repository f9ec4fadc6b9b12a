// Not a timing: what the three commands and audit make of whole repositories. It makes no connection.
import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { parse, stringify } from 'yaml';
import { run, tolerate } from '../measure.js';

export const needs = ['repositories', 'mirror', 'helm4', 'kustomize', 'helmfile'];

const COLUMNS = [
  ...['Repository', 'Components', 'Without their chart', 'Do not render', 'Files changed'],
  ...[
    'Lines replaced',
    'Steps by hand',
    '`ok`',
    '`not checked`',
    '`failed`',
    'Rows of `audit`',
    'Comes off whole',
  ],
];

function measureOne(checkout, cwd, mirror, env) {
  cpSync(checkout, cwd, { recursive: true, verbatimSymlinks: true });
  const spec = join(cwd, 'tolerate.yaml');
  const go = (...args) => run(tolerate(...args), { cwd, env, exitCodes: [0, 1, 2, 3] });
  const json = (...args) => JSON.parse(go(...args, '--format', 'json').stdout);
  const git = (...args) =>
    run(['git', ...args], { cwd })
      .stdout.split('\n')
      .filter(Boolean);
  function start(...flags) {
    git('checkout', '.');
    git('clean', '-dfq');
    go('init', '-t', 'dedicated=infra:NoSchedule', ...flags);
    appendFileSync(spec, stringify({ mirrors: { 'https://': mirror, 'oci://': mirror } }));
    return parse(readFileSync(spec, 'utf8'));
  }

  // A first run shows which components cannot be worked on here.
  const all = Object.keys(start().components);
  const { failed, findings } = json('generate', '--keep-going');
  const lacksChart = ({ code, message }) =>
    code === 'chart-unavailable' || /not checked: .* is version/.test(message);
  const chartless = all.filter((name) =>
    findings.some((each) => each.component === name && lacksChart(each)),
  );
  const refused = failed.map(({ component }) => component).filter((name) => !chartless.includes(name));
  const typed = start();
  for (const name of [...chartless, ...refused]) delete typed.components[name];
  writeFileSync(spec, stringify(typed));

  const wired = go('generate');
  if (wired.status > 1) throw new Error(`generate failed in ${checkout}:\n${wired.stderr}`);
  const changed = git('status', '--porcelain', '-uall').length - 1;
  const replaced = git('diff', '--numstat').reduce((sum, line) => sum + Number(line.split('\t')[1]), 0);
  const byHand = wired.stderr.match(/not wired in|^wire in /gm)?.length ?? 0;
  const { workloads } = json('verify');
  const pods = (status) => workloads.filter((each) => each.status === status).length;
  const { uncovered } = json('audit');

  for (const rest of [{ tolerations: [] }, { components: {} }]) {
    writeFileSync(spec, stringify({ ...typed, ...rest }));
    go('generate');
  }
  const isWhole = git('diff', '--name-only').length === 0;
  const counts = [all.length, chartless.length, refused.length, changed, replaced, byHand];
  return [...counts, ...['ok', 'not checked', 'failed'].map(pods), uncovered.length, isWhole ? 'yes' : 'no'];
}

export default function measure({ repositories, mirror, scratch, helm4, kustomize, helmfile }) {
  const env = {
    PATH: [...[helm4, kustomize, helmfile].map(dirname), process.env.PATH].join(delimiter),
    XDG_CACHE_HOME: join(scratch, 'cache'),
    TOLERATE_OFFLINE: 'true',
  };
  const rows = readdirSync(repositories).map((name) => {
    const row = [
      name.replace('+', '/'),
      ...measureOne(join(repositories, name), join(scratch, name), mirror, env),
    ];
    console.error(row.join(' | '));
    return row;
  });
  const lines = [COLUMNS, COLUMNS.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  return [{ text: lines.join('\n') }];
}
