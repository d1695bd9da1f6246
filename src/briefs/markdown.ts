import { shellQuote } from '../text/shell-quote.ts';
import { paragraphs } from '../text/words.ts';

export function section(heading: string, ...parts: (string | false | null | undefined)[]): string {
  const body = paragraphs(...parts);
  return body && `## ${heading}\n\n${body}`;
}

/** The fence is longer than any run of backticks in the text, so the text cannot close it. */
export function fenced(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(3, longestRun(text) + 1));
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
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
