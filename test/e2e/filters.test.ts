import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listening, make } from '../support/instances.ts';
import { BRANCH, sandbox } from '../support/sandbox.ts';

const KEY = '.git/git-crypt/keys/default';

function encrypted(box) {
  box.git('crypt', 'init');
  box.write('.gitattributes', '*.secret filter=git-crypt diff=git-crypt\n');
  box.write('old.secret', 'colour=blue\n');
  box.commitAll('Encrypt');
  return box;
}

const isEncrypted = (box, object) => box.git('cat-file', 'blob', object).startsWith('\0GITCRYPT');

async function filterFindings(box, code) {
  const { findings } = JSON.parse((await box.expectExit(code, 'doctor', '--json')).stdout);
  return findings
    .filter(({ subject }) => subject === 'filters')
    .map(({ level, text, cure }) => `${level} ${text} ${cure}`);
}

test("git-crypt's files are readable in a slot, a scratch and a trial worktree, and encrypted in git", async () => {
  const box = encrypted(
    sandbox({
      config: { reviews: [], look_ahead: 1, verify: ['grep -q blue old.secret'] },
      agent: { implementer: 'work; echo shape=round > new.secret; complete' },
    }),
  );
  await box.question('--gate', 'auto');
  await box.answer('yes');
  await box.question();
  box.write('later.txt', 'The base has moved.\n');
  box.commitAll('Later');
  await box.answer('merge');
  await box.expectExit(0, 'run');
  expect(await box.log()).toContain('The checks pass on the merge');
  expect([box.read('new.secret'), isEncrypted(box, 'main:new.secret')]).toEqual(['shape=round\n', true]);
});

test("an instance's saved work is encrypted, and locking its worktree does not cost the key", async () => {
  const box = encrypted(listening());
  const [one, two] = [await make(box, 'one'), await make(box, 'two')];
  expect(box.read(join(one.worktree, 'old.secret'))).toBe('colour=blue\n');
  box.write(join(one.worktree, 'new.secret'), 'shape=round\n');
  const [, id] = /klique\s+recover\s+(\w+)/.exec((await box.expectExit(0, 'kill', 'one')).stdout);
  expect(isEncrypted(box, `${id}:new.secret`)).toBe(true);
  box.git('-C', two.worktree, 'crypt', 'lock');
  expect(existsSync(join(box.repo, KEY))).toBe(true);
});

test("a planner can read git-crypt's files", async () => {
  const box = encrypted(sandbox({ plan: null, agent: { planner: 'cp old.secret "$BOX/seen"; mark read; hang' } }));
  box.klique('plan', 'new', 'Paint it');
  await box.marked('read');
  expect(box.read('../seen')).toBe('colour=blue\n');
});

test('any filter finds what it keeps in the git folder', async () => {
  const box = sandbox({ config: { reviews: [], verify: ['grep -q abc old.txt'] } });
  box.write('.git/letters/to', 'b-za\n');
  box.program(
    'shift-letters',
    'to=$(cat "$(git rev-parse --git-dir)/letters/to") || exit; [ $1 = in ] && exec tr a-z $to; tr $to a-z',
  );
  for (const [key, value] of Object.entries({
    clean: 'shift-letters in',
    smudge: 'shift-letters out',
    required: 'true',
  }))
    box.git('config', `filter.shifted.${key}`, value);
  box.write('.gitattributes', '*.txt filter=shifted\n');
  box.write('old.txt', 'abc\n');
  box.commitAll('Shift');
  await box.expectExit(0, 'run', '--yes');
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('ubtl 1, buufnqu 1');
});

test('doctor and the start question tell of a locked repository, and doctor of a filter that fails', async () => {
  const box = encrypted(sandbox());
  expect(await filterFindings(box, 0)).toEqual(['ok git-crypt works null']);
  box.git('crypt', 'export-key', '../key');
  box.git('crypt', 'lock');
  expect(await filterFindings(box, 0)).toEqual([
    expect.stringMatching(/^warning old.secret .*locked.*git-crypt unlock/),
  ]);
  expect((await box.question()).text).toContain('git-crypt unlock');
  box.git('crypt', 'unlock', '../key');
  rmSync(join(box.repo, KEY));
  expect(await filterFindings(box, 1)).toEqual([expect.stringMatching(/^problem .*old.secret.*Unable to open key/s)]);
});
