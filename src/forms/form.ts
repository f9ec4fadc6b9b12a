import type { Assignment } from '../kube/values.js';
import type { Admission } from './admission.js';
import type { OutputFiles } from './layout.js';
import type { Patch } from './patches.js';

/** The folder, inside a component's own, for the patches that follow a render. */
export const POST_RENDER = 'post-render';

/** The folder, inside a component's own, for deployers that each need an output of their own. */
export const FOR_DEPLOYER = 'for';

/** The new text of one document in a file of the user's. */
export interface DocumentEdit {
  path: string;
  /** Which of the file's documents, as `splitStream` counts them. */
  index: number;
  text: string;
}

export interface Output {
  files?: OutputFiles;
  /** A document that is right already is listed too, as it stands. */
  edits?: DocumentEdit[];
}

/** A plan, in each of the ways in which its source can be changed. A form asks for the one that it writes. */
export interface Changes {
  /** Kustomize patches for the source's objects. */
  patches(): Patch[];
  /** What an overlay is made of: the way to a kustomization, or plain files. */
  base(): string | readonly { path: string; text: string }[];
  values(): Assignment[];
  /** Whether something lists `NO_VALUES`. */
  listsNoValues?: boolean;
  edits(): DocumentEdit[];
  admission(): Admission;
  /** Patches for a Component in `POST_RENDER`, where one is needed. */
  postRender?: Patch[];
}

/** A file without values, for where a list must name one. */
export const NO_VALUES = 'none.yaml';
