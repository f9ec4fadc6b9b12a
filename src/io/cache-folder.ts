import { homedir } from 'node:os';
import { resolve } from 'node:path';

export const cacheFolder = (): string =>
  resolve(process.env.XDG_CACHE_HOME || resolve(homedir(), '.cache'), 'tolerate');
