import type { Progress } from '../commands/run.js';
import { listed } from '../diagnostics/format.js';
import { canShowStatus, clearStatus, say, showStatus } from './terminal.js';

/** A log keeps every line, so a short run adds none to it, and a long one few. */
const [FIRST_LINE_MS, NEXT_LINE_MS] = [10_000, 30_000];

function describe({ done, total, active, waitingFor = [] }: Progress): string {
  const work = waitingFor.length > 0 ? listed(waitingFor, 2) : listed(active, 4);
  return `[${done}/${total}] ${work}`.trim();
}

/** The progress of one command. On a terminal it is one line that changes, and elsewhere it is logged when `due`. */
let display: { line: string; due: number; timer?: NodeJS.Timeout } | undefined;

/** Until this is called, no progress is shown. */
export function startProgress(): void {
  display = { line: '', due: Date.now() + FIRST_LINE_MS };
}

function logIfDue(): void {
  if (!display || Date.now() < display.due) return;
  display.due = Date.now() + NEXT_LINE_MS;
  say(`still working: ${display.line}`);
}

export function showProgress(progress: Progress): void {
  if (!display) return;
  display.line = describe(progress);
  if (canShowStatus()) return showStatus(display.line);
  // A stalled download sends no news, and a busy run lets no timer fire.
  display.timer ??= setInterval(logIfDue, 1000).unref();
  logIfDue();
}

export function endProgress(): void {
  clearInterval(display?.timer);
  clearStatus();
  display = undefined;
}
