/** Seeded tests have the same cases on every run. `SEED=7` chooses others, and `SCALE=10` ten times as many. */
export const SEED = Number(process.env.SEED ?? 1);
export const scaled = (amount) => Math.ceil(amount * Number(process.env.SCALE ?? 1));
