/** @typedef {{ name: string, value: number, unit: string, limit?: number, least?: number, most?: number }} Figure */

/** @param {number[]} samples @param {number} share */
export function quantile(samples, share) {
  return samples.toSorted((a, b) => a - b)[Math.floor((samples.length - 1) * share)] ?? Number.NaN;
}

/** @param {number[]} samples */
export function median(samples) {
  return quantile(samples, 0.5);
}

/**
 * The median time of each action, in milliseconds. They take turns, since the speed of a machine drifts.
 * @param {(() => unknown)[]} actions
 */
export function timeInTurns(actions, rounds = 31) {
  /** @type {number[][]} */
  const samples = actions.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, action] of actions.entries()) {
      const start = performance.now();
      action();
      samples[index]?.push(performance.now() - start);
    }
  }
  return samples.map(median);
}

/** @param {string} name @param {number} ms @param {number} baseMs @param {number} [limit] @returns {Figure} */
export function ratio(name, ms, baseMs, limit) {
  return { name: `${name} (${ms.toFixed(0)} ms to ${baseMs.toFixed(0)})`, value: ms / baseMs, unit: '×', limit };
}
