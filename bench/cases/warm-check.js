import { join } from 'node:path';
import { chartsIn, specFor, template } from '../charts.js';
import { run, sideBySide, tolerate, write } from '../measure.js';

export const needs = ['charts', 'helm4'];

export default function measure({ charts, helm4, scratch }) {
  const some = chartsIn(charts).slice(0, 30);
  const options = { cwd: scratch, env: { TOLERATE_HELM: helm4, XDG_CACHE_HOME: join(scratch, 'cache') } };
  write(join(scratch, 'tolerate.yaml'), specFor(some));
  // Some public charts have pods that no value reaches.
  const gate = { ...options, exitCodes: [0, 1] };
  run(tolerate('generate'), gate);
  const times = sideBySide(
    () => run(tolerate('generate', '--check'), gate).seconds,
    () => some.reduce((seconds, chart) => seconds + template(helm4, chart).seconds, 0),
    3,
  );
  return [
    {
      work: `\`generate --check\` on ${some.length} charts, warm`,
      peerName: 'one `helm template` of each',
      ...times,
      target: 0.2,
    },
  ];
}
