import { asGap, type Diagnostic, warning } from '../../../diagnostics/diagnostic.js';
import { toolFailure } from '../../../diagnostics/failure.js';
import { unspell } from '../../../fields/tolerations/spelling.js';
import { formatPath, getAt } from '../../../kube/path.js';
import type { Job } from '../../../repo/job.js';
import type { DeclaredPath } from '../../../spec/model.js';
import { planDeclared } from '../../declared.js';
import type { ReleaseProbe } from '../../probe/probe.js';
import type { Candidate } from '../../probe/questions.js';
import type { Settled } from './index.js';
import { FAILS_RENDER } from './proof.js';

export async function declaredCandidates(
  probe: ReleaseProbe,
  paths: readonly DeclaredPath[],
): Promise<Candidate[]> {
  const values = paths.length > 0 ? await probe.values() : {};
  return paths.map(({ path, as }) => {
    const present = getAt(values, path);
    const current = unspell(present, as ?? 'yaml') ?? [];
    return {
      path,
      evidence: 'declared',
      spelling: as ?? (typeof present === 'string' ? 'yaml' : 'list'),
      stringSpelling: 'yaml',
      current,
    };
  });
}

/** Refuses a declared setting that cannot be written or rendered, and warns of one that changes nothing. */
export async function checkDeclared(
  job: Job,
  probe: ReleaseProbe,
  { verdicts }: Settled,
): Promise<Diagnostic[]> {
  const warnings: Diagnostic[] = [];
  for (const { setting, refusal } of verdicts) {
    const name = formatPath(setting.path);
    const declared = job.target.helm.paths?.find(({ path }) => formatPath(path) === name);
    if (!declared || !setting.isDeclared) continue;
    const { assignments } = planDeclared(job, [declared], await probe.values());
    if (refusal === FAILS_RENDER) {
      const { message } = await probe.render({ ours: [await probe.asValues(assignments)] }, false);
      const fix = 'check each path and its "as" against "tolerate inspect"';
      throw toolFailure(
        'source-failed',
        `the chart does not render with helm.paths set:\n${message ?? ''}`,
        fix,
        declared.at,
      );
    }
    if (setting.echoes.length > 0 || setting.reachesPods || refusal) continue;
    const message = `the value ${name} changes nothing that this chart renders`;
    warnings.push(
      asGap(
        warning('value-goes-nowhere', message, 'see "tolerate inspect" for the paths that do', declared.at),
      ),
    );
  }
  return warnings;
}
