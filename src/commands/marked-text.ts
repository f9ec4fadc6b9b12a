import { MAX_FILE_BYTES } from '../io/read.js';
import { tryReadText } from '../io/repo-files.js';
import type { Run } from './run.js';

const OF_INTEREST = /#\s*tolerate|^["']?components["']?:/m;

/** The text of a file that may have marks of ours or be a spec, and otherwise ''. A run looks into each file once. */
export const markedText = (run: Run, file: string): string =>
  run.once(['marked text', file], () => {
    const text = tryReadText(file, MAX_FILE_BYTES) ?? '';
    return OF_INTEREST.test(text) || text.includes('in-place') ? text : '';
  });
