import { spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Code } from '../diagnostics/codes.js';
import { type ToolError, toolFailure, tried } from '../diagnostics/failure.js';
import { atExit } from './at-exit.js';
import { cacheFolder } from './cache.js';
import { mishapOf } from './mishap.js';
import { CUT_OFF, explainingOffline } from './offline.js';
import { kindOf, MAX_FILE_BYTES } from './read.js';

/** A run that ended by the tool's own choice. If it is not `ok`, the tool has refused its input. */
export interface Finished {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** The program is to make no connection. */
  offline?: boolean;
}

export type ToolName = 'helm' | 'kustomize' | 'helmfile' | 'kubectl' | 'git';

const DEFAULT_TIMEOUT_SECONDS = 60;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMEOUT_SECONDS = Math.floor(2 ** 31 / 1000);
const turn = pLimit(availableParallelism());
const isWindows = process.platform === 'win32';

const variableFor = (tool: ToolName): string => `TOLERATE_${tool.toUpperCase()}`;

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return kindOf(file) === 'file';
  } catch {
    return false;
  }
}

/** The program that `TOLERATE_<TOOL>` names, or else the one on PATH. */
export function findTool(tool: ToolName): string | undefined {
  const name = process.env[variableFor(tool)] || tool;
  if (name !== basename(name)) return isProgram(name) ? resolve(name) : undefined;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, isWindows ? `${name}.exe` : name)).find(isProgram);
}

export function missingTool(tool: ToolName, otherwise = ''): ToolError {
  const variable = variableFor(tool);
  const named = process.env[variable];
  const message = named
    ? `${tool} was not found at ${named}, which ${variable} names`
    : `${tool} was not found on PATH`;
  return toolFailure('tool-missing', message, `install ${tool}, or set ${variable} to its path${otherwise}`);
}

export const timeoutSeconds = (): number =>
  Math.min(
    Math.ceil(Math.max(Number(process.env.TOLERATE_TIMEOUT), 0)) || DEFAULT_TIMEOUT_SECONDS,
    LONGEST_TIMEOUT_SECONDS,
  );

function start(program: string, args: readonly string[], options: RunOptions = {}): Promise<Finished> {
  const { cwd, env, offline } = options;
  const seconds = timeoutSeconds();
  const command = `${basename(program)} ${args[0]}`;
  // Without a kubeconfig, no tool can contact a cluster.
  const KUBECONFIG = join(cacheFolder(), 'no-kubeconfig');
  // A group of its own lets us end what it has started too, such as a plugin.
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, KUBECONFIG, ...(offline && CUT_OFF), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: !isWindows,
  });
  let closed = false;
  const end = atExit(() => {
    const { pid } = child;
    // It may have ended by itself.
    if (!closed && pid) tried(() => process.kill(isWindows ? pid : -pid, 'SIGKILL'));
  });
  return new Promise((finish, reject) => {
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    const text = (name: keyof typeof output): string => Buffer.concat(output[name]).toString();
    const giveUp = (code: Code, what: string, fix: string): void => {
      clearTimeout(timer);
      end();
      reject(toolFailure(code, `${command} ${what}\n${text('stderr').slice(-4000)}`.trim(), fix));
    };
    const timer = setTimeout(() => {
      const fix =
        'look for an endless loop, or a remote schema or base that cannot be reached. TOLERATE_TIMEOUT sets the limit, in seconds';
      giveUp('tool-timeout', `timed out after ${seconds} s`, fix);
    }, seconds * 1000);
    let size = 0;
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_FILE_BYTES) return void output[name].push(chunk);
        output.stderr = [];
        giveUp(
          'tool-failed',
          'printed more than the limit of 256 MiB',
          'split the chart or kustomization into smaller ones',
        );
      });
    }
    child.on('error', ({ message }) =>
      giveUp('tool-failed', `could not start: ${message}`, `check ${program}`),
    );
    child.on('close', (status, signal) => {
      closed = true;
      const stderr = explainingOffline(text('stderr').trim());
      const mishap = mishapOf(status, signal, stderr);
      if (mishap) return giveUp('tool-failed', mishap.cause, mishap.fix);
      clearTimeout(timer);
      end();
      finish({ ok: status === 0, stdout: text('stdout'), stderr });
    });
  });
}

/** Runs a program without a shell, as many at a time as there are processors. Throws if it gives no answer. */
export const runProgram: typeof start = (...parts) => turn(start, ...parts);
