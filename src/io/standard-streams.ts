import { fstatSync, writeFileSync } from 'node:fs';

const STDOUT = 1;

function writeTo(stream: NodeJS.WriteStream, text: string, onError: (failure: Error) => void): void {
  if (stream.listenerCount('error') === 0) stream.on('error', onError);
  stream.write(text);
}

/** A message that cannot be written has nowhere else to go. */
export const writeStderr = (text: string): void => writeTo(process.stderr, text, () => undefined);

/** Writes all of the text, or calls `onError`. A closed pipe, as after `| head`, is the reader's choice. */
export function writeStdout(text: string, onError: (failure: Error) => void): void {
  const report = (failure: NodeJS.ErrnoException): void => {
    if (failure.code !== 'EPIPE') onError(failure);
  };
  try {
    // To a file, Node's stream makes one write call, and does not look at how much of it went through.
    if (fstatSync(STDOUT).isFile()) writeFileSync(STDOUT, Buffer.from(text));
    else writeTo(process.stdout, text, report);
  } catch (failure) {
    report(failure as Error);
  }
}
