import { join, resolve } from 'node:path';
import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { badInput, throwOnErrors } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { Files } from '../../io/files.js';
import { readLedger } from '../../io/ledger.js';
import { MAX_SPEC_BYTES, readStdin, readTextIfPresent } from '../../io/read.js';
import type { FileChange } from '../../io/writer.js';
import { BUILT_IN_SETS } from '../../kube/sets.js';
import type { Intent } from '../../plan/plan.js';
import type { Knowledge } from '../../repo/context.js';
import { knownKinds, SOURCES } from '../../sources/index.js';
import { type Flags, readFlags } from '../../spec/flags.js';
import { DEFAULT_LAYER } from '../../spec/layer.js';
import type { Layer, Spec, Target } from '../../spec/model.js';
import { readSpec } from '../../spec/spec.js';
import { specOfFunctionConfig, withoutStreamComponent, withStreamComponent } from '../../spec/stream-spec.js';
import type { RawDocument } from '../../yaml/stream.js';
import { refuseDefaultOver } from '../default-guard.js';
import { withFromFiles } from '../intent.js';
import { DEFAULT_SPEC, loadSpec, parseSpec, type SpecSource } from '../load-spec.js';
import { poolReader } from '../node-files.js';
import { Run } from '../run.js';

/** All that a stream is planned with. */
export interface Settings extends Knowledge {
  intent: Intent;
}

async function fromSpec(source: SpecSource, files: Files): Promise<Spec> {
  const piped = source === '-' ? await readStdin(MAX_SPEC_BYTES) : undefined;
  const spec = await loadSpec(source, piped, files);
  // A spec without components says what the stream is to get.
  return (spec.targets[0] ?? spec.selectors?.[0])
    ? spec
    : parseSpec(source, piped, files, withStreamComponent);
}

function fromFunctionConfig(resourceList: RawDocument): Spec | undefined {
  const problems: Diagnostic[] = [];
  const yaml = specOfFunctionConfig(resourceList, problems);
  // Kustomize runs a function in the folder of its kustomization.
  const spec = yaml && readSpec(yaml, resourceList.file, resolve(), SOURCES, poolReader(new Files()));
  throwOnErrors([...problems, ...(spec?.diagnostics ?? []).map(withoutStreamComponent)]);
  return spec;
}

function onlyTarget({ targets }: Run): Target {
  const several = (noun: 'component' | 'environment', flag: string): Diagnostic[] => {
    const names = [...new Set(targets.map((target) => target[noun] ?? ''))];
    const fix = `name one with ${flag}: ${listed(names)}`;
    return names.length > 1
      ? [error('usage', `the spec has several ${noun}s, and inject takes one`, fix)]
      : [];
  };
  throwOnErrors([...several('component', '--component'), ...several('environment', '--env')]);
  if (targets[0]) return targets[0];
  const message = 'the spec has no such component in this environment';
  throw badInput('nothing-selected', message, 'check --component and --env');
}

const asIfRemoved = (root: string): FileChange[] =>
  (readLedger(root)?.files ?? [])
    .map((name) => join(root, name))
    .map((file) => ({ file, before: readTextIfPresent(file), after: null, root }));

/** Reads the flags, and the spec or the `functionConfig` that they come after. */
export async function loadSettings(
  flags: Flags | undefined,
  { spec: source, component, env }: { spec?: SpecSource; component?: string; env?: string },
  resourceList: RawDocument | undefined,
  findings: Diagnostic[],
): Promise<Settings> {
  const files = new Files();
  const config = resourceList && fromFunctionConfig(resourceList);
  const usesSpec = (source ?? component ?? env) !== undefined;
  if (config && usesSpec) {
    const message = 'both the functionConfig and a spec say what to tolerate';
    throw badInput('usage', message, 'keep the settings in one of them');
  }
  const spec = usesSpec ? await fromSpec(source ?? DEFAULT_SPEC, files) : config;
  const layerOfFlags = (sets = BUILT_IN_SETS): Layer | undefined =>
    flags && readFlags(flags, { sets, pools: new Map() }, findings);
  if (!spec) {
    const layers = [layerOfFlags() ?? DEFAULT_LAYER];
    return { intent: { layers, rules: [], changesJobs: true }, kinds: knownKinds() };
  }

  findings.push(...spec.diagnostics);
  // A stream holds no units, so all of it gets what a component that selects asks for.
  const selectors = (spec.selectors ?? []).filter(
    ({ environment, problems }) => environment === (env ?? null) && !problems[0],
  );
  const run = new Run({ ...spec, targets: [...spec.targets, ...selectors] }, files, { component, env });
  const target = withFromFiles(onlyTarget(run), run, findings);
  const { layers, rules, at, sets } = target;
  const last = layerOfFlags(sets);
  // As a post-renderer, inject reads the spec when the release is deployed, whether or not generate has run.
  if (!last && !config) refuseDefaultOver(spec, () => asIfRemoved(run.folderOf(target)));
  const intent = {
    layers: layers.filter(({ isDefault }) => !(last && isDefault)),
    // The flags come after the rules, and so are a rule for every workload.
    rules: last ? [...rules, { match: {}, layer: last, at }] : rules,
    at,
    // As the post-renderer of a component, it does what `generate` has proved.
    changesJobs: component === undefined,
  };
  const { kinds, crds, runTimePods, outerDocuments }: Knowledge = run.seenBy(target);
  return { intent, kinds, crds, runTimePods, outerDocuments };
}
