import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { KindTable } from '../../kube/kinds.js';
import { formatPath } from '../../kube/path.js';
import { mayMakePods, workloadsOf } from '../../repo/documents.js';
import { loadDespiteDuplicates } from '../../repo/duplicate-keys.js';
import { contentStart, splitStream, type RawDocument } from '../../yaml/stream.js';
import type { RenderedWorkload } from './questions.js';

/** One document of what `helm template` printed. It is parsed only when asked for. */
export class RenderedDocument {
  readonly workloads: RenderedWorkload[] = [];
  private loaded?: ReturnType<typeof loadDespiteDuplicates>;

  constructor(
    readonly raw: RawDocument,
    readonly template: string,
    kinds: KindTable,
    findings: Diagnostic[],
  ) {
    if (!mayMakePods(raw, kinds)) return;
    this.workloads = workloadsOf(this.value, kinds, findings).map((workload) => ({
      ...workload,
      template: this.template,
    }));
  }

  private load(): ReturnType<typeof loadDespiteDuplicates> {
    return (this.loaded ??= loadDespiteDuplicates(this.raw, { readAs: 'helm' }));
  }

  get value(): unknown {
    return this.load().value;
  }

  /** The paths of keys that are rendered twice. helm lets the last win; Kustomize and Flux refuse them. */
  duplicates(): string[] {
    return this.load().duplicates.map(({ path }) => formatPath(path));
  }
}

export type Render = RenderedDocument[];

export function readRender(text: string, kinds: KindTable, findings: Diagnostic[] = []): Render {
  let template = '';
  return [...splitStream(text, 'helm template')].flatMap((raw) => {
    // Where a template starts with `---`, helm's `# Source:` line is a document of its own.
    template = /^# Source: (.*)/m.exec(raw.text)?.[1] ?? template;
    return contentStart(raw) < raw.text.length ? new RenderedDocument(raw, template, kinds, findings) : [];
  });
}
