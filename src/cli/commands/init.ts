import type { Argv } from 'yargs';

export const addInit = (cli: Argv): Argv => cli;
