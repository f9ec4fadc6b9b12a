import type { Argv } from 'yargs';

export const addInject = (cli: Argv): Argv => cli;
