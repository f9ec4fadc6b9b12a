import { setTimeout as sleep } from 'node:timers/promises';

// As helm's client for registries waits: five more tries, with pauses that double.
const RETRIES = 5;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [250, 3000];

export const isPassingStatus = (status: number): boolean => status === 408 || status === 429 || status >= 500;

/** Repeats a request while the server is busy. `busyFor` gives the seconds that it asks for, 0, or undefined for a final answer. */
export async function retrying<Answer>(
  request: () => Promise<Answer>,
  busyFor: (answer: Answer) => number | undefined,
): Promise<Answer> {
  for (let retry = 0; ; retry++) {
    const answer = await request();
    const seconds = busyFor(answer);
    if (seconds === undefined || retry === RETRIES) return answer;
    await sleep(Math.min(seconds * 1000 || FIRST_PAUSE_MS * 2 ** retry, LONGEST_PAUSE_MS));
  }
}
