import { resolve } from 'node:path';
import { type Diagnostic, error, startOf } from '../../diagnostics/diagnostic.js';
import { allOrFail, badInput, InputError, throwOnErrors } from '../../diagnostics/failure.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { readTaint } from '../../fields/tolerations/typed.js';
import { Files } from '../../io/files.js';
import { readStdin, STDIN } from '../../io/read.js';
import { groupsOfSpec } from '../../kube/label-match.js';
import { groupNodes } from '../../kube/node-groups.js';
import type { Requirement } from '../../kube/node-selection.js';
import { withDistinctNames } from '../../kube/pool-names.js';
import { type NodeGroup, type Pool, withTaint } from '../../kube/pool.js';
import type { Taint } from '../../kube/toleration.js';
import type { Column } from '../../plan/schedule/matrix.js';
import { Cursor } from '../../spec/cursor.js';
import type { Cluster } from '../../spec/nodes/nodes.js';
import { clusterIn, type NodeFile, nodeFile, nodeFileAt } from '../node-files.js';
import type { Run } from '../run.js';

/** One `--taint POOL=TAINT`. */
export interface NewTaint {
  typed: string;
  pool: string;
  taint: Taint;
}

const inOption = (typed: string, { code, message, fix }: Diagnostic): Diagnostic => ({
  severity: 'error',
  code,
  message: `--taint ${typed}: ${message}`,
  fix,
});

export async function readNewTaint(typed: string): Promise<NewTaint> {
  const [, pool, text] = /^([^=]+)=(.+)$/s.exec(typed) ?? [];
  const problems: Diagnostic[] = [];
  const nowhere = { at: () => startOf(''), keyAt: () => startOf('') };
  const taint = text === undefined ? undefined : readTaint(text, new Cursor(nowhere, problems, ''));
  if (pool && taint) return { typed, pool, taint };
  if (!pool)
    problems.push(error('usage', 'this is not POOL=TAINT', 'write POOL=key=value:Effect or POOL=key:Effect'));
  throw new InputError(problems.map((problem) => inOption(typed, problem)));
}

async function readNodes(name: string): Promise<NodeFile> {
  return name === '-'
    ? nodeFile(STDIN, await readStdin(), new Files())
    : nodeFileAt({ path: resolve(name) }, new Files());
}

/** The pools of the selected environments. Where they differ on one, each version is named for its environments. */
export function selectedPools(run: Run): Pool[] {
  const pools = run.spec.pools.filter(
    ({ environments }) => environments?.some((name) => run.selectsEnvironment(name)) ?? true,
  );
  return pools.map((pool) =>
    pools.some((other) => other !== pool && other.name === pool.name)
      ? { ...pool, name: `${pool.name}/${pool.environments?.join('+')}` }
      : pool,
  );
}

/** What `--nodes` names, or without that the spec's pools. */
export async function loadCluster(names: readonly string[], pools: readonly Pool[]): Promise<Cluster> {
  if (names.length > 0) return clusterIn(await allOrFail([...new Set(names)].map(readNodes)));
  if (pools.length > 0) return { nodes: [], described: groupsOfSpec(pools), findings: [] };
  const fix =
    'add "pools" to the spec, or give nodes: kubectl get nodes -o yaml | tolerate schedule --nodes -';
  throw badInput('usage', 'there are no pools to try the workloads on', fix);
}

const answersTo = ({ name, aliases }: NodeGroup, pool: string): boolean =>
  name === pool || aliases.includes(pool);

/** The columns of the matrix, for workloads that have these requirements. */
export function columnsOf(
  { nodes, described }: Cluster,
  pools: readonly Pool[],
  requirements: readonly Requirement[],
  newTaints: readonly NewTaint[],
): Column[] {
  const setApart = [...new Set(newTaints.map(({ pool }) => pool))];
  const ofNodes = groupNodes(nodes, { requirements, described: pools, setApart });
  const groups = withDistinctNames([...ofNodes, ...described]);
  const names = groups.map(({ name }) => name);
  const unknown = ({ typed, pool }: NewTaint): Diagnostic =>
    inOption(typed, error('invalid-value', `there is no pool named "${pool}"`, chooseFrom(pool, names)));
  throwOnErrors(newTaints.filter(({ pool }) => !groups.some((group) => answersTo(group, pool))).map(unknown));
  return groups.map((before) => {
    const added = newTaints.filter(({ pool }) => answersTo(before, pool)).map(({ taint }) => taint);
    return added.length > 0 ? { group: added.reduce(withTaint, before), before } : { group: before };
  });
}
