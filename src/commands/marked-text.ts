import type { Run } from './run.js';

const OF_INTEREST = /#\s*tolerate|^["']?components["']?:/m;

/** The text of a file that may have marks of ours or be a spec, and otherwise ''. A run looks into each file once. */
export const markedText = (run: Run, file: string): string =>
  run.once(['marked text', file], () => {
    const text = run.files.onDisk.peek(file) ?? '';
    return OF_INTEREST.test(text) ? text : '';
  });
