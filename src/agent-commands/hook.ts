import { text } from 'node:stream/consumers';
import { answerCodex } from '../agents/codex/hooks.ts';
import { writeEvent } from '../agents/inbox.ts';
import { answerGuard } from '../agents/permissions/guard-hook.ts';
import { restoreInjected } from '../system/injected-files.ts';

/** Files the hook event on standard input, or with `guard` only judges its command. A CLI acts on what this prints. */
export async function hook(): Promise<void> {
  const payload = await text(process.stdin);
  const mode = process.argv[3];
  if (mode === 'guard') return void process.stdout.write(answerGuard(payload));
  if (mode === 'codex') process.stdout.write(answerCodex(payload));
  if (mode === '--give-back') restoreInjected(process.cwd());
  writeEvent(payload);
}
