import { createHash } from 'node:crypto';
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { KliqueError } from '../../errors.ts';
import { linesOf } from '../stream.ts';
import type { Git } from './git.ts';
import { streamGit } from './stream.ts';
import { requireRepository } from './worktrees/links.ts';

// A commit holds only a pointer to a file that Git LFS stores. The file lies beside git's objects, under its SHA-256.

export async function largeFilesFolder(git: Git): Promise<string> {
  return resolve(requireRepository(git.folder), (await git.config('lfs.storage', 'path')) || 'lfs', 'objects');
}

export function largeFilePath(folder: string, id: string): string {
  return join(folder, id.slice(0, 2), id.slice(2, 4), id);
}

/** The ids of the files that `wanted` has added since `known`, and that are not stored here. */
export async function lackingLargeFiles(git: Git, wanted: readonly string[], known: readonly string[]) {
  const patches = ['log', '-p', '-m', '--format=', '--text', '--no-color', '--no-textconv', '--no-ext-diff'];
  const ids = new Set<string>();
  for await (const lines of linesOf(streamGit(git, [...patches, '-G^oid sha256:', ...wanted, '--not', ...known, '--'])))
    for (const { text } of lines) {
      const id = /^\+oid sha256:([0-9a-f]{64})$/m.exec(text)?.[1];
      if (id) ids.add(id);
    }
  const folder = await largeFilesFolder(git);
  return [...ids].filter((id) => !existsSync(largeFilePath(folder, id)));
}

export async function takeLargeFile(git: Git, id: string, content: AsyncIterable<Buffer>): Promise<void> {
  const path = largeFilePath(await largeFilesFolder(git), id);
  const [partial, hash] = [`${path}.tmp`, createHash('sha256')];
  mkdirSync(dirname(path), { recursive: true });
  async function* hashed() {
    for await (const chunk of content) {
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    await pipeline(hashed, createWriteStream(partial, { flush: true }));
    if (hash.digest('hex') !== id) throw new KliqueError(`The Git LFS file ${id} came damaged.`, '', 1);
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}
