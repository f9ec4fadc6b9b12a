import type { Argv } from 'yargs';

export const addSchedule = (cli: Argv): Argv => cli;
