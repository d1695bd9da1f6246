import { resolve } from 'node:path';
import type { PermissionOption, ToolKind } from '@agentclientprotocol/sdk';
import { isWithin } from '../../../system/paths.ts';
import { shellJoin } from '../../../text/shell-quote.ts';
import { firstLine } from '../../../text/words.ts';
import { onlyReports, reviewerMayRun, whyDenied } from '../../permissions/command-guard.ts';
import { REVIEWER } from '../../permissions/rules.ts';
import { realPathOf } from '../../worktree-names.ts';
import type { Order } from '../messages.ts';
import type { ToolCall } from './tool-calls.ts';

type Verdict = { kind: 'allow' | 'ask' } | { kind: 'refuse'; reason: string };

export const READ_ONLY = `A reviewer changes nothing. It may read files, and run only its report and ${REVIEWER.inWords}, with no redirection or expansion.`;

const READING: readonly ToolKind[] = ['read', 'search'];
const HARMLESS: readonly ToolKind[] = [...READING, 'think', 'fetch'];
const WRITING: readonly ToolKind[] = ['edit', 'delete', 'move'];
/** The start of a path that the agent may expand to anywhere: "~/x", "$HOME/x", "file:///x". */
const EXPANDED = /^([~$]|\w+:)/;

/** Whether klique answers a permission request by itself. */
export function judge(call: ToolCall, options: readonly PermissionOption[], order: Order): Verdict {
  const reason = order.rules !== 'none' && whyRefused(call, order);
  if (reason) return { kind: 'refuse', reason };
  const ways = options.filter(({ kind }) => kind === 'allow_once').length;
  // A question for the person arrives as a request too, with its answers as the ways to allow it.
  const isQuestion = ways > 1 && call.command === null && call.paths.length === 0;
  const isAllowed = order.allows_all || (order.rules !== 'none' && isPartOfTheJob(call, order));
  return { kind: isAllowed && !isQuestion ? 'allow' : 'ask' };
}

function whyRefused(call: ToolCall, { rules, bin }: Order): string | null {
  const lines = commandsOf(call);
  const denied = [...lines, ...argumentsOf(call)].map(whyDenied).find(Boolean);
  if (denied || rules !== 'review') return denied ?? null;
  return lines.some((line) => !line.endsWith('…') && reviewerMayRun(line, bin)) ||
    (lines.length === 0 && HARMLESS.includes(call.kind))
    ? null
    : READ_ONLY;
}

/** The call's command. Where the agent has not given one, whatever in its words could be that. */
function commandsOf({ kind, command, title, text }: ToolCall): string[] {
  if (WRITING.includes(kind)) return [];
  if (command !== null) return [command];
  if (HARMLESS.includes(kind)) return [];
  // A label may come first, as in "Running: git push", and a remark last, as in "git push [in /repo]".
  return [title, firstLine(text)]
    .filter(Boolean)
    .map((words) => words.replace(/^[\w ]{1,40}: /, '').replace(/ \[(?:in|current) .*$/s, ''));
}

/** Each argument that could be a command, where the agent has a form of its own for those. */
function argumentsOf({ kind, command, input }: ToolCall): string[] {
  if (command !== null) return [];
  return textsIn(kind === 'execute' ? input : input.command);
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  const texts = Object.values(value).flatMap(textsIn);
  // A list may be of commands, or of one command's words.
  return Array.isArray(value) ? [...texts, shellJoin(texts)] : texts;
}

/** Reporting, reading what the brief points to, and the edits that it asks for outside the agent's usual places. */
function isPartOfTheJob({ kind, command, paths }: ToolCall, order: Order): boolean {
  const { rules, bin, worktree, inbox, readable, writable } = order;
  const areIn = (folders: string[]) =>
    paths.length > 0 &&
    !paths.some((path) => EXPANDED.test(path)) &&
    paths.every((path) => folders.some((folder) => isWithin(realPathOf(resolve(worktree, path)), realPathOf(folder))));
  if (WRITING.includes(kind)) return areIn([inbox, ...writable]);
  if (command !== null) return rules === 'review' || onlyReports(command, bin);
  return READING.includes(kind) && areIn([worktree, ...readable]);
}
