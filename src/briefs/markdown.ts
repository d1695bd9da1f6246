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

/** The ways in which an agent can report, as commands to copy. */
export function reportCommands(bin: string, ...ways: string[]): string {
  return fenced(ways.map((way) => `${shellQuote(bin)} report ${way}`).join('\n'), 'sh');
}

export function code(text: string): string {
  const ticks = '`'.repeat(longestRun(text) + 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``;
}

function longestRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
