import { streamOutput } from '../stream.ts';
import { type Git, gitFailure } from './git.ts';

// Commits pass between two repositories as a pack, over whatever carries bytes.

/** What `wanted` leads to, less what a repository with the commits `known` has. Those that are not here do not count. */
export async function* streamPack(
  git: Git,
  wanted: readonly string[],
  known: readonly string[],
): AsyncGenerator<Buffer> {
  const revisions = [...wanted, ...(await commitsAmong(git, known)).map((commit) => `^${commit}`)];
  const args = ['pack-objects', '--quiet', '--revs', '--stdout', '--delta-base-offset'];
  yield* withInput(git, args, [`${revisions.join('\n')}\n`]);
}

/** A pack that is not trusted has each object checked, and is refused if one is malformed or leads to a missing one. */
export async function takePack(git: Git, pack: AsyncIterable<Buffer>, isTrusted: boolean): Promise<void> {
  const args = isTrusted ? ['index-pack', '--stdin'] : ['unpack-objects', '-q', '--strict'];
  for await (const _ of withInput(git, args, pack));
}

/** Those of these ids that are commits here. */
export async function commitsAmong(git: Git, ids: readonly string[]): Promise<string[]> {
  const lines = await git.lines(['cat-file', '--batch-check'], { input: ids.map((id) => `${id}\n`).join('') });
  return lines.flatMap((line) => /^(\w+) commit /.exec(line)?.[1] ?? []);
}

function withInput({ folder, env }: Git, args: string[], input: string[] | AsyncIterable<Buffer>) {
  const failure = (stderr: string) => gitFailure(args, folder, stderr);
  return streamOutput('git', ['-C', folder, ...args], { ...env, LC_ALL: 'C' }, failure, input);
}
