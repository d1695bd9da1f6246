import { streamOutput } from '../stream.ts';
import { type Git, gitFailure } from './git.ts';
import { guardsFor } from './guards.ts';

/** Streams a patch or a blob, which may be larger than memory. It takes no lock, so the command may only read. */
export function streamGit({ folder, env }: Git, args: readonly string[]): AsyncGenerator<Buffer> {
  const variables = { ...env, ...guardsFor(folder, env, args)?.variables, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' };
  return streamOutput('git', ['-C', folder, ...args], variables, (stderr) => gitFailure(args, folder, stderr));
}
