/** How many of the mixes have each feature, and each pair of them, as in "fast+watch". */
export function tally(features, mixes) {
  const pairs = features.flatMap((one, index) => features.slice(index + 1).map((other) => [one, other]));
  const count = (wanted) => mixes.filter((mix) => wanted.every((feature) => mix.includes(feature))).length;
  return new Map([...features.map((one) => [one]), ...pairs].map((wanted) => [wanted.join('+'), count(wanted)]));
}

export function describeTally(counts) {
  return [...counts].map(([name, count]) => `${name} ${count}`).join(', ');
}
