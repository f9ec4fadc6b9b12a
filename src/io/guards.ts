// helmfile and kustomize hand words of the checkout to helm and to each other. So they are given a guard in place of
// each program, which lets nothing through that would start a command.

import type { Scratch } from './scratch.js';

export const allowsExec = (option: boolean | undefined): boolean =>
  option ?? /^(?:1|true)$/i.test(process.env.TOLERATE_ALLOW_EXEC ?? '');

/** What a guard says when it refuses. */
export const REFUSAL = 'tolerate lets no file of the checkout start a command';

// A kubeconfig and a registry's settings can name a command too.
const HELM = `#!/bin/sh
last=
for each; do
  case "$last=$each" in
  "--post-renderer=$TOLERATE_POST_RENDERER" | *"=--post-renderer=$TOLERATE_POST_RENDERER") ;;
  --post-renderer=* | *=--post-renderer=* | *=--kubeconfig* | *=--registry-config*)
    echo "${REFUSAL}: $each" >&2
    exit 1
    ;;
  esac
  last=$each
done
exec "$TOLERATE_GUARDED_HELM" "$@"
`;

const KUSTOMIZE = `#!/bin/sh
for each; do
  shift
  case "$each" in --enable?alpha?plugins* | --enable-exec*) ;; *) set -- "$@" "$each" ;; esac
done
exec "$TOLERATE_GUARDED_KUSTOMIZE" "$@"
`;

export interface Guarded {
  helm: string;
  kustomize: string;
  /** For the tool that runs them. */
  env: Record<string, string>;
}

/** `postRenderer` is the one that helm may run. */
export function guarded(scratch: Scratch, real: Omit<Guarded, 'env'>, postRenderer = ''): Guarded {
  const script = (name: string, text: string): string => scratch.write(name, text, 0o700);
  return {
    helm: script('helm', HELM),
    kustomize: script('kustomize', KUSTOMIZE),
    env: {
      TOLERATE_GUARDED_HELM: real.helm,
      TOLERATE_GUARDED_KUSTOMIZE: real.kustomize,
      TOLERATE_POST_RENDERER: postRenderer,
    },
  };
}
