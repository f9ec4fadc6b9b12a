import type { Progress } from '../commands/run.js';
import { listed } from '../diagnostics/format.js';
import { canShowStatus, clearStatus, say, showStatus } from './terminal.js';

/** A log keeps every line, so a short run adds none to it, and a long one few. */
const [FIRST_LINE_MS, NEXT_LINE_MS] = [10_000, 30_000];

function describe({ done, total, active, waitingFor = [] }: Progress): string {
  const work = waitingFor.length > 0 ? listed(waitingFor, 2) : listed(active, 4);
  return `[${done}/${total}] ${work}`.trim();
}

/** Shows the progress of one command: on a terminal in one line that changes, and elsewhere now and then. */
class ProgressDisplay {
  private line = '';
  private due = Date.now() + FIRST_LINE_MS;
  private timer?: NodeJS.Timeout;

  show(progress: Progress): void {
    this.line = describe(progress);
    if (canShowStatus()) return showStatus(this.line);
    // A stalled download sends no news, and a busy run lets no timer fire.
    this.timer ??= setInterval(() => this.logIfDue(), 1000).unref();
    this.logIfDue();
  }

  private logIfDue(): void {
    if (Date.now() < this.due) return;
    this.due = Date.now() + NEXT_LINE_MS;
    say(`still working: ${this.line}`);
  }

  end(): void {
    clearInterval(this.timer);
    clearStatus();
  }
}

let display: ProgressDisplay | undefined;

/** Until this is called, no progress is shown. */
export function startProgress(): void {
  display = new ProgressDisplay();
}

export const showProgress = (progress: Progress): void => display?.show(progress);

export function endProgress(): void {
  display?.end();
  display = undefined;
}
