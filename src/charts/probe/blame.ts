import { startsWith } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import type { Trial } from './questions.js';

/** What a schema error points at, relative to the chart named in the line above it. */
function refusals(message: string): { chart: string; path: string[] }[] {
  let chart = '';
  return message.split('\n').flatMap((line) => {
    chart = /^(\S+):$/.exec(line)?.[1] ?? chart;
    // helm has had two validators: "- at '/a/b': cause" and "- a.b: cause".
    const [, pointer, dotted, cause = ''] = /^- (?:at '([^']*)'|(\S+)): (.*)/.exec(line) ?? [];
    const path = pointer?.split('/').slice(1) ?? dotted?.replace('(root)', '').split('.').filter(Boolean);
    if (!path) return [];
    const strays = /^additional propert\w+ (.*) (?:is )?not allowed/i
      .exec(cause)?.[1]
      ?.replace(/ is$/, '')
      .match(/[^', ]+/g);
    if (strays) return strays.map((key) => ({ chart, path: [...path, key] }));
    return [{ chart, path: /^(?:got|Invalid type)/.test(cause) ? path : [...path, '*'] }];
  });
}

/** Whether helm's message points at a template of the chart, or at a value that its schema refuses. */
export const blamesChart = (message: string): boolean =>
  /^Error: (?:template: |execution error at |YAML parse error on |\S+\/templates\/\S+:\d)/m.test(message) ||
  refusals(message).length > 0;

/** Reads from helm's message which of the assigned paths it failed on. The message itself may hold secrets. */
export function blame(message: string, assignments: readonly Assignment[], rootChart: string): Trial {
  const named = refusals(message);
  const indexesWhere = (test: (path: string[]) => boolean): number[] =>
    assignments.flatMap(({ path }, index) => (test(path.map(String)) ? [index] : []));
  const seenBy = (chart: string, path: string[]): string[] | undefined => {
    if (chart === rootChart || path[0] === 'global') return path;
    return path.includes(chart) ? path.slice(path.indexOf(chart) + 1) : undefined;
  };
  return {
    ok: false,
    refused: indexesWhere((path) =>
      named.some(({ chart, path: wrong }) => {
        const own = seenBy(chart, path);
        return own !== undefined && wrong.length > 0 && (startsWith(own, wrong) || startsWith(wrong, own));
      }),
    ),
    suspects: indexesWhere((path) =>
      path.some((_, start) => message.includes(`.Values.${path.slice(start).join('.')}>`)),
    ),
    wantsString: /(?:want|expected):? [^\n;]*string/i.test(message),
  };
}
