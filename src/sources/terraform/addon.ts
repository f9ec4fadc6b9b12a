import { planAddon } from '../../charts/addons.js';
import { loadValues } from '../../charts/values.js';
import { error } from '../../diagnostics/diagnostic.js';
import { tolerationsOf } from '../../fields/tolerations/merge.js';
import { lostBetween } from '../../kube/effect.js';
import { formatPath, getAt, isData, listAt, textAt } from '../../kube/path.js';
import { asWrittenIn, type Delivery, oneOutput, type Planned } from '../../place/delivery.js';
import { hasMainFile } from '../../place/snapshot.js';
import { unread } from '../../repo/field-table.js';
import { type Job, valuesFileOf } from '../../repo/job.js';
import { byHand, lineOf } from '../../repo/wiring.js';
import { writeRoute } from '../../routes/index.js';
import { fileCall, type PlannedResource } from './plan.js';

/**
 * An add-on has one text of configuration, so the user joins each list of ours to it. The plan cannot tell their entries
 * from ours, and ours are therefore made without them.
 */
export function addonOfPlan(job: Job, resource: PlannedResource): Planned {
  const { address, values, isHidden, at } = resource;
  const { blind, assignments } = planAddon(job, textAt(values, 'addon_name') ?? '', {});
  const text = textAt(values, 'configuration_values') ?? '';
  const name = `configuration_values of ${address}`;
  const own = loadValues([{ name, text }]);
  // Nothing tells whether the configuration still reads the file.
  const keepsFiles = hasMainFile(job) && blind.some(({ path }) => getAt(own, path) !== undefined);
  job.target = { ...job.target, keepsFiles };
  if (isHidden('configuration_values') && text === '' && values.configuration_values !== undefined)
    job.findings.push(unread(`${name} is sensitive`, 'check by hand that it has the generated lists', at));
  const lists = blind.map(({ path, list }) => ({ path, value: tolerationsOf(list) }));
  const lacks = lists.flatMap(({ path, value }) => {
    const [key, present] = [formatPath(path), listAt(own, ...path)];
    const lost = lostBetween({ tolerations: value }, { tolerations: present.filter(isData) });
    if (lost.length === 0 || !assignments.some((each) => formatPath(each.path) === key)) return [];
    const list = `yamldecode(${fileCall(resource, valuesFileOf(job.folder))}).${key}`;
    const joined = `concat(THE_LIST_THAT_IS_THERE, ${list}), unless it reads that file already`;
    const wanted = present.length > 0 ? joined : list;
    return { key, step: byHand(job, `in ${name}, set ${key} to ${wanted}, and make the plan again`) };
  });
  const delivery: Delivery = {
    ...asWrittenIn(job, async () => lacks.map(({ step }) => step)),
    async check() {
      for (const { key, step } of lacks) {
        const message = `${address} does not have the generated value of ${key}`;
        job.findings.push(error('missing', message, lineOf(step), at));
      }
      return undefined;
    },
  };
  const output = oneOutput(delivery, (layout) => writeRoute(job, { values: () => lists }, layout));
  return { plans: [], blind, ...output };
}
