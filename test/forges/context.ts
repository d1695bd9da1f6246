import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { KliqueError } from '../../src/errors.ts';
import { forgeFor } from '../../src/forges/forges.ts';

export const REQUEST = { title: 'Add a thing', body: 'Why.\n', head: 'klique/one', base: 'main', draft: false };

/** The forge that klique picks for the box's `origin` and config, with any of the context changed. */
export function forgeIn(box, changes = {}) {
  const config = JSON.parse(box.read(box.home.path('config.json')));
  const baseUrl = changes.baseUrl ?? box.git('remote', 'get-url', 'origin');
  const folder = join(box.root, 'pr');
  mkdirSync(folder, { recursive: true });
  return forgeFor({
    baseUrl,
    pushUrl: baseUrl,
    kind: config.forge ?? null,
    url: config.forge_url ?? null,
    command: null,
    cwd: box.repo,
    folder,
    lock: null,
    timeoutMs: 60_000,
    abort: new AbortController().signal,
    ...changes,
    env: { ...box.env, ...changes.env },
  });
}

/** Pushes a branch that adds a file of five lines, named as its last word, and returns the commit. */
export function pushBranch(box, branch, { from = 'main', remote = 'origin' } = {}) {
  box.git('checkout', '-q', '-B', branch, from);
  box.write(`${branch.split('/').at(-1)}.txt`, `${remote}\n2\n3\n4\n5\n`);
  box.commitAll(`Add ${branch}`);
  box.git('push', '-q', '--force', remote, branch);
  box.git('checkout', '-q', 'main');
  return box.git('rev-parse', branch);
}

/** The message of the KliqueError that it must end in. */
export async function failureOf(promise) {
  const error = await promise.catch((caught) => caught);
  expect(error).toBeInstanceOf(KliqueError);
  return error.message;
}

export function namesIn({ failed, ...rest }) {
  return { ...rest, failed: failed.map(({ name, outcome }) => `${name} (${outcome})`) };
}

export function saidIn(conversations) {
  return conversations.map(({ messages }) => messages.map(({ standing, body }) => `${standing}: ${body}`));
}
