import { oneLine, printable } from '../text/printable.ts';
import { shellQuote } from '../text/shell-quote.ts';
import { clip, paragraphs } from '../text/words.ts';
import { listed } from '../wording/terms.ts';
import type { BriefInput, Excerpt } from './input.ts';

export function section(heading: string, ...parts: (string | false | null | undefined)[]): string {
  const body = paragraphs(...parts);
  return body && `## ${heading}\n\n${body}`;
}

/** The fence is longer than any run of backticks in the text, so the text cannot close it. */
export function fenced(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(3, longestRun(text) + 1));
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** Every line is marked, so none can pass for a heading or a rule of the brief. */
export function quote(text: string): string {
  return printable(text)
    .trim()
    .replace(/^(.?)/gm, (_, first: string) => (first ? `> ${first}` : '>'));
}

/** `total` counts also the files that are not named. */
export function fileList(paths: readonly string[], total: number): string {
  const names = paths.map((path) => code(clip(oneLine(path), 200))).join(', ');
  return total > paths.length ? `${names} and ${total - paths.length} more` : names;
}

/** The lines of as many of the first items as fit in `budget` characters. */
export function firstWithin<T>(items: readonly T[], budget: number, lineOf: (item: T) => string): string[] {
  const lines: string[] = [];
  let left = budget;
  for (const item of items) {
    const line = lineOf(item);
    left -= line.length + '- \n'.length;
    if (left < 0) break;
    lines.push(line);
  }
  return lines;
}

export function excerpt({ text, path, isWhole, missing = [] }: Excerpt, language: string): string {
  return paragraphs(
    fenced(text || '(empty)', language),
    !isWhole && `That is only a part. All of it is in ${path}`,
    listed(
      'These files changed too, or more than is shown. Read in the worktree any that may be written by hand',
      missing,
    ),
  );
}

/** What a failed check or hook printed, by the path of its log. */
export function outputOf({ outputs }: BriefInput, log: string): string | undefined {
  const found = outputs.get(log);
  return found && excerpt(found, 'text');
}

/** Tells an agent how to report: by one of the commands in `ways`, or else by writing `json` to a file. */
export function reportSection(
  { bin, reportPath }: { bin: string; reportPath: string },
  { ways, json, advice, afterwards }: { ways: string[]; json: string; advice?: string; afterwards?: string },
): string {
  return section(
    'When you finish',
    `Run one of these, on one line and with single quotes, then end your turn${afterwards ? `. ${afterwards}` : ':'}`,
    fenced(ways.map((way) => `${shellQuote(bin)} report ${way}`).join('\n'), 'sh'),
    advice,
    `If you cannot run commands, write ${code(json)} to ${reportPath}`,
  );
}

export function code(text: string): string {
  const ticks = '`'.repeat(longestRun(text) + 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``;
}

function longestRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
