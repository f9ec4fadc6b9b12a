import { basename, join } from 'node:path';
import { guarded } from './guards.js';
import { findTool, missingTool, runProgram, type Finished } from './process.js';
import { withScratch } from './scratch.js';

export interface BuildFlags {
  /** For `helmCharts:`. */
  helm?: boolean;
  /** For a kustomization that loads files outside its folder, which Flux allows. */
  unrestricted?: boolean;
}

export const flagWords = ({ helm, unrestricted }: BuildFlags): string[] => [
  ...(helm ? ['--enable-helm'] : []),
  ...(unrestricted ? ['--load-restrictor', 'LoadRestrictionsNone'] : []),
];

function findKustomize(): { program: string; isKubectl: boolean } {
  const program = findTool('kustomize') ?? (process.env.TOLERATE_KUSTOMIZE ? undefined : findTool('kubectl'));
  if (!program) throw missingTool('kustomize', '. kubectl will do too');
  return { program, isKubectl: basename(program).startsWith('kubectl') };
}

/** A text that tells one kustomize from another. */
export async function kustomizeVersion(): Promise<string> {
  const { program, isKubectl } = findKustomize();
  const { stdout } = await runProgram(program, ['version', ...(isKubectl ? ['--client'] : [])]);
  return `${program} ${stdout}`;
}

/** `kustomize build`, or `kubectl kustomize` where there is no kustomize. `folder` is absolute. */
export function kustomizeBuild(folder: string, flags: BuildFlags, offline?: boolean): Promise<Finished> {
  const { program, isKubectl } = findKustomize();
  const helm = flags.helm ? findTool('helm') : undefined;
  if (flags.helm && !helm) throw missingTool('helm', ': this kustomization has helmCharts');
  const args = [isKubectl ? 'kustomize' : 'build', folder, ...flagWords(flags)];
  if (!helm) return runProgram(program, args, { offline });
  return withScratch((scratch) => {
    const guards = guarded(scratch, { helm, kustomize: program });
    // `helmGlobals.configHome` would have helm load plugins and credential helpers from the checkout.
    const env = {
      HELM_PLUGINS: join(scratch.folder, 'plugins'),
      HELM_REGISTRY_CONFIG: join(scratch.folder, 'logins.json'),
      ...guards.env,
    };
    return runProgram(program, [...args, '--helm-command', guards.helm], { offline, env });
  });
}
