import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Launch, LaunchRequest } from '../adapter.ts';
import { withoutFlags } from '../flags.ts';
import { withPlaceholders } from '../prompts.ts';
import { ALLOW_ALL, type KnownAgent } from './known.ts';
import { ORDER_FILE, type Order } from './messages.ts';

const START_LIMIT_MS = 90_000;

export function launchBridge(request: LaunchRequest, known: KnownAgent | undefined): Launch {
  const { folder, worktree, inbox, bin, readable, writable = [], readOnly, isAdHoc, headless, resume } = request;
  // The brief goes through the protocol, so a placeholder has nothing to stand for.
  const [program = '', ...given] = withPlaceholders(request.argv, null) ?? request.argv;
  const allowAll = [ALLOW_ALL, ...(known?.allowAll ?? [])];
  let args = withoutFlags(given, ...allowAll);
  if (readOnly && known?.grants) args = withoutGrants(args, known.grants);
  if (known && !args.includes(known.word)) args.push(known.word);
  const order: Order = {
    ...{ worktree, inbox, bin, readable, writable, headless, resume },
    agent: known?.name ?? 'acp',
    rules: isAdHoc ? 'none' : readOnly ? 'review' : 'task',
    allows_all: request.autoyes || given.some((arg) => allowAll.includes(arg)),
    brief_path: request.briefPath,
    follow_up_path: request.followUpPath,
    start_limit_ms: START_LIMIT_MS,
  };
  writeFileSync(join(folder, ORDER_FILE), JSON.stringify(order));
  const bridge = fileURLToPath(new URL('acp-bridge.js', import.meta.url));
  return { argv: [process.execPath, bridge, folder, program, ...args], stdin: null };
}

/** Each of the options takes all the words up to the next flag. */
function withoutGrants(args: readonly string[], { flags, options }: NonNullable<KnownAgent['grants']>): string[] {
  let isGrant = false;
  return withoutFlags(args, ...flags).filter((arg) => {
    if (arg.startsWith('-')) isGrant = options.includes(arg.split('=', 1)[0] ?? '');
    return !isGrant;
  });
}
