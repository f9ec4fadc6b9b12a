import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { InputError } from '../../diagnostics/failure.js';
import type { RenderedWorkload } from './questions.js';
import type { KindTable } from '../../kube/kinds.js';
import { formatPath } from '../../kube/path.js';
import { loadDocument } from '../../yaml/load.js';
import { parseLocated } from '../../yaml/located.js';
import { contentStart, splitStream, type RawDocument } from '../../yaml/stream.js';
import { mayMakePods, workloadsOf } from '../../repo/documents.js';

/** One document of what `helm template` printed. It is parsed only when asked for. */
export class RenderedDocument {
  readonly workloads: RenderedWorkload[] = [];
  private loaded?: { value: unknown; hasDuplicates: boolean };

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

  private load(): { value: unknown; hasDuplicates: boolean } {
    try {
      return { value: loadDocument(this.raw, { readAs: 'helm' }), hasDuplicates: false };
    } catch (failure) {
      if (!(failure instanceof InputError) || failure.diagnostics[0]?.code !== 'yaml-duplicate-key')
        throw failure;
      return { value: loadDocument(this.raw, { readAs: 'helm', lastKeyWins: true }), hasDuplicates: true };
    }
  }

  get value(): unknown {
    return (this.loaded ??= this.load()).value;
  }

  /** The paths of keys that are rendered twice. helm lets the last win; Kustomize and Flux refuse them. */
  duplicates(): string[] {
    if (!(this.loaded ??= this.load()).hasDuplicates) return [];
    return parseLocated(this.raw.text, this.raw.file).duplicates.map(({ path }) => formatPath(path));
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
