// biome-ignore-all lint/style/noRestrictedGlobals: these convert a time that they are given, and never read the clock

export function msOf(iso: string): number {
  return Date.parse(iso);
}

/** The day and time in the local time zone, as in "Tue 03:05". */
export function clockTime(ms: number): string {
  const date = new Date(ms);
  return `${date.toDateString().slice(0, 3)} ${date.toTimeString().slice(0, 5)}`;
}
