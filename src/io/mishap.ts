import { constants } from 'node:os';

/** Why a tool ended without judging its input. */
export interface Mishap {
  cause: string;
  fix: string;
}

/** How Go words a machine that is short of something or broken, and a signal to itself or to a child. */
const OUTSIDE_CAUSE = new RegExp(
  `(?<=: )(?:${[
    'too many open files(?: in system)?',
    'no space left on device',
    'disk quota exceeded',
    'read-only file system',
    'input/output error',
    'cannot allocate memory',
    'out of memory',
    'resource temporarily unavailable',
    'signal: (?:killed|terminated)',
  ].join('|')})$|failed to create new OS thread|^SIG(?:QUIT|ABRT|BUS|SEGV): .*`,
  'im',
);

/** From this exit code up, it is a wrapper's shell that speaks, and not the tool. */
const CANNOT_EXECUTE = 126;

/** A wrapper script reports the signal that ended its program as 128 plus its number. */
const signalBehind = (status: number): string | undefined =>
  Object.entries(constants.signals).find(([, number]) => number === status - 128)?.[0];

/** Undefined where a tool has worked, or has refused its input, which it does with a message. */
export function mishapOf(status: number | null, signal: string | null, stderr: string): Mishap | undefined {
  if (status === 0) return undefined;
  const killer = status === null ? signal : signalBehind(status);
  if (killer) {
    const fix = 'run it again. If this recurs, look for a limit on memory or time that ends it';
    return { cause: `was killed by signal ${killer}`, fix };
  }
  const outside = OUTSIDE_CAUSE.exec(stderr)?.[0];
  if (outside) {
    const fix = 'fix that problem on this machine, and run it again';
    return { cause: `failed because of the machine, and not its input: ${outside}`, fix };
  }
  if (stderr !== '' && Number(status) < CANNOT_EXECUTE) return undefined;
  return {
    cause: `ended with exit code ${status}${stderr === '' ? ' and no message' : ''}`,
    fix: 'check that the program works on its own, and run it again',
  };
}
