import picomatch from 'picomatch';
import { ancestorsOf } from '../io/paths.js';

/** A glob that a user typed for names or paths. Text that is spelled just like it matches too. */
export class PathGlob {
  /** Whether it has matched anything so far. */
  isUsed = false;
  /** Without a leading `./` or a trailing slash. */
  readonly plain: string;
  private readonly isMatch: (text: string) => boolean;

  constructor(readonly typed: string) {
    this.plain = typed.replace(/^\.?\/(?=.)|(?<=.)\/+$/g, '');
    this.isMatch = this.plain === '' ? () => false : picomatch(this.plain, { dot: true, nonegate: true });
  }

  matches(texts: readonly string[]): boolean {
    const isMatch = texts.some((text) => text === this.plain || this.isMatch(text));
    this.isUsed ||= isMatch;
    return isMatch;
  }
}

/** Tries every glob, so that each knows whether it is used. */
export const anyMatches = (globs: readonly PathGlob[], texts: readonly string[]): boolean =>
  globs.filter((glob) => glob.matches(texts)).length > 0;

/** A glob for a folder also holds for all that is below it. */
export const withFolders = (path: string): string[] =>
  ancestorsOf(path).filter((each) => each !== '.' || !path.startsWith('../'));
