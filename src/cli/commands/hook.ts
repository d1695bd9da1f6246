import { text } from 'node:stream/consumers';
import { answerCodex, giveFilesBack, writeEvent } from '../../api/agent.ts';

/** Files the hook event on standard input. An agent CLI acts on what it prints, and only Codex needs an answer. */
export async function hook(): Promise<void> {
  const payload = await text(process.stdin);
  if (process.argv[3] === 'codex') process.stdout.write(answerCodex(payload));
  if (process.argv[3] === '--give-back') giveFilesBack(process.cwd());
  writeEvent(payload);
}
