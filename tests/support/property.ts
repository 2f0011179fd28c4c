/** Options for `fc.assert`: the same cases on every run, and few enough to be quick. */
export const SEEDED = { seed: 20261225, numRuns: 200 };
