import { RAW } from '../diff/diff.ts';
import { type Git, gitFailure } from '../git.ts';
import { streamGit } from '../stream.ts';

const BATCH_BYTES = 4 * 2 ** 20;

interface Blob {
  object: string;
  bytes: number;
}

/** Gives each blob's bytes, in latin1. Small ones share a process, and a large one is streamed. */
export async function* readBlobs<T extends Blob>(
  git: Git,
  blobs: readonly T[],
): AsyncGenerator<[T, Iterable<string> | AsyncIterable<string>]> {
  let batch: T[] = [];
  let bytes = 0;
  for (const blob of blobs) {
    if (blob.bytes > BATCH_BYTES) {
      yield [blob, streamBlob(git, blob.object)];
      continue;
    }
    batch.push(blob);
    bytes += blob.bytes;
    if (bytes < BATCH_BYTES) continue;
    yield* readBatch(git, batch);
    [batch, bytes] = [[], 0];
  }
  yield* readBatch(git, batch);
}

/** Those of the texts, each of one line, that some file of the tree has. */
export async function textsIn(git: Git, tree: string, texts: readonly string[]): Promise<Set<string>> {
  if (texts.length === 0) return new Set();
  const plain = ['--no-color', '--no-line-number', '--no-column', '--no-recurse-submodules', '--no-textconv'];
  const args = ['grep', ...plain, '--text', '-h', '-o', '-F', '-f', '-', tree, '--', ':/'];
  const { code, stdout, stderr } = await git.attempt(args, { input: `${texts.join('\n')}\n`, ...RAW });
  if (code !== 0 && code !== 1) throw gitFailure(args, git.folder, stderr);
  return new Set(stdout.split('\n').filter(Boolean));
}

async function* readBatch<T extends Blob>(git: Git, blobs: readonly T[]): AsyncGenerator<[T, string[]]> {
  if (blobs.length === 0) return;
  const input = blobs.map(({ object }) => `${object}\n`).join('');
  const output = await git.run(['cat-file', '--buffer', '--batch=%(objectsize)'], { input, ...RAW });
  let at = 0;
  for (const blob of blobs) {
    const start = output.indexOf('\n', at) + 1;
    const size = Number(output.slice(at, start));
    if (start === 0 || Number.isNaN(size)) throw gitFailure(['cat-file'], git.folder, `${blob.object} is missing.`);
    yield [blob, [output.slice(start, start + size)]];
    at = start + size + 1;
  }
}

async function* streamBlob(git: Git, object: string): AsyncGenerator<string> {
  for await (const chunk of streamGit(git, ['cat-file', 'blob', object])) yield chunk.toString('latin1');
}
