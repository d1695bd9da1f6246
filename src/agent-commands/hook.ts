import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { answerCodex } from '../agents/codex/hooks.ts';
import { ASK_BACK_FILE, writeEvent } from '../agents/inbox.ts';
import { answerGuard } from '../agents/permissions/guard-hook.ts';
import { injectedPaths, restoreInjected } from '../system/injected-files.ts';

const ASK_BACK_MS = 30_000;

/** Files the hook event on standard input, or with `guard` only judges its command. A CLI acts on what this prints. */
export async function hook(): Promise<void> {
  const payload = await text(process.stdin);
  const mode = process.argv[3];
  if (mode === 'guard') return void process.stdout.write(answerGuard(payload));
  if (mode === 'codex') process.stdout.write(answerCodex(payload));
  if (mode === '--give-back') restoreInjected(process.cwd());
  if (mode === '--ask-back') await askBack(process.cwd());
  writeEvent(payload);
}

/** The CLI waits for its hook, so the agent starts on the worktree's own files, unless no engine is there to answer. */
async function askBack(worktree: string): Promise<void> {
  const { KLIQUE_REPORT: report } = process.env;
  if (!report || injectedPaths(worktree).length === 0) return;
  writeFileSync(join(dirname(report), ASK_BACK_FILE), '');
  const deadline = performance.now() + ASK_BACK_MS;
  while (injectedPaths(worktree).length > 0 && performance.now() < deadline) await sleep(20);
}
