import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { KindTable } from '../../kube/kinds.js';
import { lazy } from '../../kube/memo.js';
import { mayMakePods, workloadsOf } from '../../repo/documents.js';
import { loadDespiteDuplicates } from '../../repo/duplicate-keys.js';
import { contentStart, type RawDocument, splitStream } from '../../yaml/stream.js';
import type { RenderedWorkload } from './questions.js';

/** One document of what `helm template` printed. */
export interface RenderedDocument {
  raw: RawDocument;
  template: string;
  workloads: RenderedWorkload[];
  /** Parses it at the first call. Of a key that is there twice helm takes the last; Kustomize and Flux refuse it. */
  load(): ReturnType<typeof loadDespiteDuplicates>;
}

export type Render = RenderedDocument[];

export function readRender(text: string, kinds: KindTable, findings: Diagnostic[] = []): Render {
  let template = '';
  return [...splitStream(text, 'helm template')].flatMap((raw) => {
    // Where a template starts with `---`, helm's `# Source:` line is a document of its own.
    template = /^# Source: (.*)/m.exec(raw.text)?.[1] ?? template;
    if (contentStart(raw) >= raw.text.length) return [];
    const load = lazy(() => loadDespiteDuplicates(raw, { readAs: 'helm' }));
    const workloads = mayMakePods(raw, kinds) ? workloadsOf(load().value, kinds, findings) : [];
    return { raw, template, load, workloads: workloads.map((each) => ({ ...each, template })) };
  });
}

export const workloadsInRender = (render: Render): RenderedWorkload[] =>
  render.flatMap(({ workloads }) => workloads);
