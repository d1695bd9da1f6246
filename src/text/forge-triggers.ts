/** Forges and CI services act on what a commit message says. Each pattern matches the one mark that makes them act. */
const TRIGGERS: readonly [mark: RegExp, standIn: string][] = [
  // A mention of a person or a team, but no email address. It comes first, since dropping an @ can join two marks.
  [/(?<![A-Za-z\d@])@+(?=\w)|(?<=[A-Za-z\d]@)@+(?=\w)/g, ''],
  // An issue or a pull request: #12, owner/repo#12, Gitea's !12, GH-12, its URL, and "fixes" before a Jira key.
  [/[#!](?=\d+\b)/g, '№'],
  [/-(?=\d)(?<=\bGH-)/gi, ' '],
  [/\/(?=\d)(?<=:\/\/\S{1,300}\/(?:issues|pulls?|merge_requests|work_items)\/)/gi, ' '],
  [/-(?=\d)(?<=\b(?:[Cc]los|CLOS|[Ff]ix|FIX|[Rr]esolv|RESOLV)[A-Za-z]{0,3}:? [A-Z][A-Z\d]{1,9}-)/g, ' '],
  // [skip ci] in its many wordings, ***NO_CI***, and the trailer skip-checks.
  [/\](?<=[[(][^[\]]{0,30}(?:skip|\bno[ _-]?ci\b)[^[\]]{0,30}\])/gi, ')'],
  [/\[(?=[^[\]]{0,30}(?:skip|\bno[ _-]?ci\b))/gi, '('],
  [/(?<=\*NO)_(?=CI\*)|(?<=skip)-(?=checks ?:)/gi, ' '],
];

/** Changes the text so that it closes no issue, mentions nobody and skips no CI. It never gets longer. */
export function defuse(text: string): string {
  return TRIGGERS.reduce((rest, [mark, standIn]) => rest.replace(mark, standIn), text);
}

/** The same for text that is read back: `encode` spells out each mark. */
export function encodeTriggers(text: string, encode: (mark: string) => string): string {
  return TRIGGERS.reduce((rest, [mark]) => rest.replace(mark, encode), text);
}
