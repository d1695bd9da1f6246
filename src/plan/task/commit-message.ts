import type { SimpleCommand } from '../../text/shell-script.ts';
import { gitArguments } from '../checks/shell-blocks.ts';
import { codeSpans } from '../markdown/inline.ts';
import type { Line } from '../markdown/lines.ts';

/** A label or a step that says only "Commit", up to where its message would start. */
const INTRODUCTION =
  /^[ \t]{0,12}(?:(?:[-*+]|\d{1,3}\.) (?:\[.\] )?)?(?:\*\*)?(?:Step [\d.]{1,8}[:：] ?(?:\*\*)? ?)?(?:suggested )?commit(?: message| with(?: message)?| as)?[*:：. —–-]{0,8}(?=[`"“]|$|\w{1,12}[(!:])/i;
const COMMIT = /commit|提交|コミット|커밋/i;
/** Within a sentence, only a message in the conventional form is taken for one. */
const IN_PROSE =
  /(?:commit(?: message| with| as)?|提交|コミット|커밋)[*:： ]{1,5}`([a-z]{2,12}(?:\([^()`]{1,60}\))?!?: [^`]{1,500})`/i;
const CONVENTIONAL = /^[a-z]{2,12}(?:\([^()\n]{1,60}\))?!?: \S/;

/** The distinct commit messages that a task gives, in order. */
export function commitMessagesOf(commands: readonly SimpleCommand[], lines: readonly Line[]): string[] {
  const messages = commands.map(messageOf).filter(Boolean);
  return [...new Set(messages.length > 0 ? messages : lines.map(labelledMessage).filter(Boolean))];
}

function messageOf(command: SimpleCommand): string {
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

/** Reads a line such as "Commit message: `feat: ...`", which has no git command. */
function labelledMessage(line: Line, index: number, lines: readonly Line[]): string {
  const said = line.fenced || !COMMIT.test(line.text) ? null : INTRODUCTION.exec(line.text)?.[0];
  if (said === null) return '';
  if (said === undefined) return IN_PROSE.exec(line.text)?.[1] ?? '';
  const rest = line.text.slice(said.length);
  const [span] = codeSpans(rest);
  const next = lines[index + 1]?.text === '' ? lines[index + 2] : lines[index + 1];
  const below = rest === '' ? next?.block?.code.trim() : undefined;
  const quoted = span?.start === 0 ? span.code : /^["“](.*)["”]\.?$/.exec(rest)?.[1];
  const message = quoted ?? [below ?? rest].find((text) => CONVENTIONAL.test(text)) ?? '';
  return message.includes(' ') && !message.startsWith('git ') ? message : '';
}
