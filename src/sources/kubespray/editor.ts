import { dirname, join, resolve } from 'node:path';
import { ownDocument } from '../../charts/values-file.js';
import { holding } from '../../diagnostics/diagnostic.js';
import { throwOnErrors } from '../../diagnostics/failure.js';
import type { DocumentEdit } from '../../forms/form.js';
import { editInPlace } from '../../forms/in-place.js';
import { valuesEdits } from '../../forms/values-edits.js';
import type { Change } from '../../io/files.js';
import { showPath } from '../../io/paths.js';
import { walk } from '../../io/walk.js';
import { remembered } from '../../kube/memo.js';
import { dataAt, depthPresent, getAt, isData } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import { type Job, sourcePathOf } from '../../repo/job.js';
import { withDocument } from '../../repo/objects.js';
import type { Toleration } from '../../kube/toleration.js';
import { loadDocument } from '../../yaml/load.js';
import type { RawDocument } from '../../yaml/stream.js';
import { type HostVariables, isOn } from './ansible/host-variables.js';
import { readInventory } from './ansible/inventory.js';
import { RenderingHost } from './cluster.js';
import { pathOf } from './lists.js';
import { SWITCH_DEFAULTS } from './variables.js';

interface EditedFile {
  /** Without our marks. */
  document: RawDocument;
  index: number;
  assignments: Assignment[];
}

/** An inventory's variables as the user has them, and what is to be set there. */
export class VariableEditor {
  readonly variables: HostVariables;
  /** Each file that has marks or gets some. */
  private readonly files = new Map<string, EditedFile>();

  constructor(private readonly job: Job) {
    const source = sourcePathOf(job);
    const { files } = job.run;
    const { home } = readInventory(source, files);
    const folders = [home, join(dirname(home), 'host_vars')].filter(
      (each) => files.kindOf(each) === 'folder',
    );
    const inFolders = folders.flatMap((folder) => walk(folder).files.map((name) => join(folder, name)));
    const changes = (folders.length > 0 ? inFolders : [home]).flatMap((path): Change[] => {
      const text = files.peek(path) ?? '';
      if (!text.includes('# tolerate')) return [];
      const { document, index } = this.open(path);
      return [[files.physical(path), withDocument(text, index, document.text)]];
    });
    this.variables = new RenderingHost(readInventory(source, files.with(changes))).variables;
  }

  private open(path: string): EditedFile {
    return remembered(this.files, path, () => ({
      ...ownDocument(this.job.run.files.read({ path }), showPath(path)),
      assignments: [],
    }));
  }

  /** The file of variables that has the last word on one. */
  private fileOf(name: string): string | undefined {
    const value = this.variables.written([name]);
    const file = value?.path.length === 1 && resolve(value.document.at(value.path).file);
    return file && this.job.run.files.kindOf(file) ? file : undefined;
  }

  text(name: string): string {
    const value = this.variables.evaluate([name], (_, typed) => typed)?.data;
    const text = String(value ?? SWITCH_DEFAULTS[name]).toLowerCase();
    return isOn(text) ? 'true' : text;
  }

  /** Returns why it cannot be set, if it cannot. One that is unset goes beside the first of `near` that is in group_vars. */
  set(name: string, value: readonly Toleration[], near: readonly string[]): string | undefined {
    const path = pathOf(name);
    const top = String(path[0]);
    const isWritten = this.variables.written([top]) !== undefined;
    const others = (): string[] => this.variables.find(() => true).map(([each]) => each);
    const file = isWritten
      ? this.fileOf(top)
      : [...near, 'kube_network_plugin', ...others()]
          .map((each) => this.fileOf(each))
          .find((each) => each?.includes('/group_vars/'));
    if (!file)
      return isWritten
        ? `${top} is set in the hosts file, and tolerate edits only group_vars and host_vars`
        : 'the inventory has no file in group_vars';
    const { document, assignments } = this.open(file);
    const data = loadDocument(document);
    const present = getAt(data, path, depthPresent(data, path));
    if (JSON.stringify(present).includes('{{') && !isData(present)) return `${name} is made with Jinja`;
    assignments.push({ path, value });
    return undefined;
  }

  edits(): DocumentEdit[] {
    const { findings } = this.job;
    throwOnErrors(this.variables.diagnostics);
    findings.push(...this.variables.diagnostics.map((each) => (each.doubt ? holding(each) : each)));
    return [...this.files].map(([path, { document, index, assignments }]) => ({
      path,
      index,
      text: editInPlace(document, valuesEdits(assignments, dataAt(loadDocument(document))), findings),
    }));
  }
}
