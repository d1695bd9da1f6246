import type { ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { parseJson } from '../../../text/json.ts';
import { shellJoin } from '../../../text/shell-quote.ts';

/** All that the agent has told of one use of a tool. */
export interface ToolCall {
  kind: ToolKind;
  /** The model may have chosen these words, so they can lead to a refusal but never to a permission. */
  title: string;
  /** The text that came with it last. */
  text: string;
  /** Null when the agent has not said it in a field of its own. */
  command: string | null;
  /** The tool's arguments, in whatever form it has them. */
  input: Record<string, unknown>;
  /** Those in the worktree are relative to it. */
  paths: string[];
  isShown: boolean;
}

const text = z.string().optional().catch(undefined);
const command = z
  .union([z.string(), z.array(z.string()).transform(shellJoin)])
  .optional()
  .catch(undefined);
const args = z.array(z.string()).optional().catch(undefined);
const inputSchema = z.object({ command, cmd: command, args, path: text, file_path: text }).catch({});
const argumentsSchema = z.record(z.string(), z.unknown()).or(z.unknown().transform((input) => ({ input })));

/** The calls under way. An agent spreads what it says of one over several messages, each with only what is new. */
export class ToolCalls {
  private readonly calls = new Map<string, ToolCall>();

  constructor(private readonly worktree: string) {}

  /** A model may give two calls the same id, and nothing of the first may pass for the second's. */
  begin(update: ToolCallUpdate): ToolCall {
    const before = this.calls.get(update.toolCallId);
    this.calls.delete(update.toolCallId);
    return Object.assign(this.merge(update), { isShown: Boolean(before?.isShown) && before?.title === update.title });
  }

  merge({ toolCallId, kind, title, rawInput, content, locations, status }: ToolCallUpdate): ToolCall {
    const before = this.calls.get(toolCallId);
    const texts = content?.flatMap((part) =>
      part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
    );
    const said = texts?.join('\n');
    // Until a call is allowed, Kimi gives its arguments only as the JSON of its text.
    const isArguments = status !== 'completed' && status !== 'failed' && !before?.isShown && said?.endsWith('}');
    const given = rawInput ?? (isArguments ? parseJson(said ?? '') : null);
    const input = inputSchema.parse(given);
    const program = input.command ?? input.cmd;
    const line = program && input.args?.length ? `${program} ${shellJoin(input.args)}` : program;
    const changed = content?.flatMap((part) => (part.type === 'diff' ? part.path : [])) ?? [];
    const paths = [
      ...(locations?.map(({ path }) => path) ?? []),
      ...changed,
      input.path ?? input.file_path ?? [],
    ].flat();
    const call = {
      kind: kind ?? before?.kind ?? 'other',
      title: title ?? before?.title ?? '',
      text: said ?? before?.text ?? '',
      // Beside a path, a command is a file tool's own, such as "view".
      command: (input.path && (kind ?? before?.kind) !== 'execute' ? null : line) ?? before?.command ?? null,
      input: given ? argumentsSchema.parse(given) : (before?.input ?? {}),
      paths: [...new Set(paths.length > 0 ? paths.map((path) => this.shortened(path)) : before?.paths)],
      isShown: before?.isShown ?? false,
    };
    if (status === 'completed' || status === 'failed') this.calls.delete(toolCallId);
    else this.calls.set(toolCallId, call);
    return call;
  }

  private shortened(path: string): string {
    return path.startsWith(`${this.worktree}/`) ? path.slice(this.worktree.length).replace(/^\/+/, '') || '.' : path;
  }
}

const VERBS: Partial<Record<ToolKind, string>> = { read: 'read', edit: 'edit', delete: 'delete', move: 'move' };

/** `action` completes "asks for permission ...". */
export function describeCall({ kind, title, text: said, command: line, input, paths }: ToolCall) {
  const verb = VERBS[kind];
  if (verb && paths.length > 0) return { action: `to ${verb}`, subject: paths.join('\n') };
  if (line !== null) return { action: 'to run', subject: line };
  // The title may be no more than the tool's name.
  const given = Object.entries(input).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  const subject = [title, said, ...given].filter(Boolean).join('\n');
  return { action: kind === 'execute' ? 'to run' : 'for', subject };
}
