// What the headings of a pull request template ask for.

const ASKS = {
  summary: /^((pr|pull request|change) )?(summary|description|overview|describe|what does this)\b|^what\W*$/i,
  why: /^(the )?(problem|motivation|why|context|background|purpose|rationale|goal)\b/i,
  changes:
    /^((the|proposed|key|main|list of) )?(solution|changes|approach|implementation)\b|^what('s| has| was)? changed/i,
  testing: /^(test(ing|s| plan)?\W*$|testing (done|performed|notes)|verification|validation|how\b.*\b(test|verif))/i,
};
export type Topic = keyof typeof ASKS;
export const TOPICS: readonly Topic[] = ['summary', 'why', 'changes', 'testing'];

const HEADING = /^ {0,3}(?:#{1,6}\s|\*\*)[^\p{L}]*(.*)/u;

/** For each topic, the number of lines through its first heading outside comments and code. */
export function findHeadings(lines: readonly string[]): Map<Topic, number> {
  const ends = new Map<Topic, number>();
  let fence: string | null = null;
  let isInComment = false;
  for (const [index, line] of lines.entries()) {
    const isText: boolean = !fence && !isInComment;
    if (!isInComment) fence = fenceAfter(fence, line);
    const [opens, closes] = [line.lastIndexOf('<!--'), line.lastIndexOf('-->')];
    if (!fence && opens !== closes) isInComment = opens > closes;
    if (!isText || isInComment) continue;
    const isUnderlined = !HEADING.test(line) && /^(=+|-+)\s*$/.test(lines[index + 1] ?? '');
    const words = HEADING.exec(isUnderlined ? `# ${line}` : line)?.[1] ?? '';
    const topic = TOPICS.find((one) => ASKS[one].test(words));
    if (topic && !ends.has(topic)) ends.set(topic, index + (isUnderlined ? 2 : 1));
  }
  return ends;
}

/** The fence of the code block that is open after this line. */
export function fenceAfter(open: string | null, line: string): string | null {
  const [, fence, rest = ''] = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
  if (!open) return fence ?? null;
  return fence?.startsWith(open) && !rest.trim() ? null : open;
}
