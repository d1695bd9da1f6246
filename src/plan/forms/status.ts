const STANDINGS = [
  ['open', /^(?:pending|todo|open|new|ready|planned|backlog|notstarted|inprogress|doing|active|failed|false|)$/],
  ['done', /^(?:done|completed?|finished|closed|passed|true)$/],
  ['waiting', /^(?:blocked|(?:in)?review|waiting)$/],
  ['postponed', /^(?:deferred|postponed|paused|onhold)$/],
  ['dropped', /^(?:cancell?ed|skipped|dropped|wontdo|wontfix|obsolete|superseded)$/],
] as const;

/** What a status means for a run, whichever tool wrote it. */
export function standingOf(status: string | null): (typeof STANDINGS)[number][0] | 'unknown' {
  const word = (status ?? '').toLowerCase().replace(/[\s_'-]/g, '');
  return STANDINGS.find(([, words]) => words.test(word))?.[0] ?? 'unknown';
}
