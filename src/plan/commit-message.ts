import { codeSpans, labelOf } from './inline.ts';
import type { Line } from './lines.ts';
import type { Part } from './script.ts';
import { gitArguments } from './task-commands.ts';

/** The distinct commit messages that a task gives, in order. */
export function commitMessagesOf(commands: readonly Part[], lines: readonly Line[]): string[] {
  const messages = commands.map(messageOf).filter(Boolean);
  return [...new Set(messages.length > 0 ? messages : lines.map(labelledMessage).filter(Boolean))];
}

function messageOf(command: Part): string {
  const args = gitArguments(command);
  if (args?.[0] !== 'commit' || command.syntax === 'an unclosed quote') return '';
  const paragraphs: string[] = [];
  for (let at = 1; at < args.length && args[at] !== '--'; at++) {
    const arg = args[at] ?? '';
    const flag = /^(?:-[asnqv]{0,5}m|--message(?:=|$))/.exec(arg)?.[0];
    if (flag) paragraphs.push(flag === arg ? (args[++at] ?? '') : arg.slice(flag.length));
    else if (/^(?:-[asnqv]{0,5}F|--file)/.test(arg)) paragraphs.push(command.heredoc ?? '');
  }
  const message = paragraphs
    .map((paragraph) => paragraph.trim())
    .filter(Boolean)
    .join('\n\n');
  return /^(?:\.\.\.|…)$/.test(message) ? '' : message;
}

/** "Commit message: `feat: ...`", with no git command around it. */
function labelledMessage(line: Line): string {
  const label = line.fenced ? null : labelOf(line.text);
  if (!label || !/^commit(?: message)?$/.test(label.name)) return '';
  const [span] = codeSpans(label.rest);
  const message = span?.start === 0 ? span.code : (/^"(.*)"$/.exec(label.rest)?.[1] ?? '');
  return message.includes(' ') && !message.startsWith('git ') ? message : '';
}
