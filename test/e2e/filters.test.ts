import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { listening, make } from '../support/instances.ts';
import { plan, task } from '../support/plans.ts';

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
    testBox({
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
  const box = encrypted(testBox({ plan: null, agent: { planner: 'cp old.secret "$BOX/seen"; mark read; hang' } }));
  box.klique('plan', 'new', 'Paint it');
  await box.marked('read');
  expect(box.read('../seen')).toBe('colour=blue\n');
});

test('any filter finds what it keeps in the git folder', async () => {
  const box = testBox({ config: { reviews: [], verify: ['grep -q abc old.txt'] } });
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
  const box = encrypted(testBox());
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

test('nothing is saved or committed while the checkout is locked, and what was staged meanwhile is encrypted', async () => {
  const box = encrypted(
    testBox({
      config: { reviews: [] },
      agent: {
        'implementer 1 1': `work; mark in; await go; echo shade=dark >> old.secret
          touch -t 202001010000 old.secret; git add -A; complete`,
      },
    }),
  );
  box.git('crypt', 'export-key', '../key');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('in');
  box.git('crypt', 'lock');
  box.mark('go');
  expect((await box.question('--yes')).text).toContain('filter.git-crypt');
  await box.answer('yes');
  expect((await box.question('--yes')).text).toMatch(/git-crypt is no longer.*old\.secret.*git-crypt unlock/s);
  expect([box.commits(), box.git('for-each-ref', 'refs/klique/saved')]).toEqual([[], '']);

  box.git('crypt', 'unlock', '../key');
  await box.answer('retry');
  await box.expectExit(0, 'run', '--yes');
  expect(isEncrypted(box, `${BRANCH}:old.secret`)).toBe(true);
  expect(box.git('cat-file', '--filters', `${BRANCH}:old.secret`)).toBe('colour=blue\nshade=dark');
  expect(box.calls()).toEqual(['implementer 1']);
});

test('a lock also holds back a file that has lost its attribute', async () => {
  const box = encrypted(listening());
  const { worktree } = await make(box, 'one');
  box.git('-C', worktree, 'rm', '-q', '.gitattributes');
  box.git('crypt', 'lock');
  expect((await box.expectExit(0, 'kill', 'one')).stdout).toMatch(/git-crypt\s+is\s+no\s+longer/);
  expect(box.git('for-each-ref', 'refs/klique/saved')).toBe('');
  expect(box.read(join(worktree, 'old.secret'))).toBe('colour=blue\n');
});

test('doctor does not take a filter for set up when it could only read the files', async () => {
  const box = testBox({ files: { '.gitattributes': '*.txt filter=half\n', 'a.txt': 'a\n' } });
  box.git('config', 'filter.half.smudge', 'cat');
  expect(await filterFindings(box, 0)).toEqual([expect.stringMatching(/^warning a.txt .*not set up here/)]);
});

test('a filter that was never configured, or that no file uses, stops nothing', async () => {
  const box = testBox({ config: { reviews: [] }, files: { '.gitattributes': '*.txt filter=lfs\n' } });
  box.git('config', 'filter.unused.clean', 'cat');
  await box.question();
  await box.answer('yes');
  await box.question();
  box.git('config', '--remove-section', 'filter.unused');
  await box.answer('auto');
  await box.keep();
  expect(box.commits()).toEqual(['feat: part 1']);
});

test('a task that would commit an encrypted file in plain text goes back before any reviewer', async () => {
  const box = encrypted(
    testBox({
      config: { reviews: ['spec'], max_fix_rounds: 5 },
      agent: {
        'implementer 1 1': 'work; cp old.secret copy.cfg; complete',
        'implementer 1 2': 'rm copy.cfg; : > .gitattributes; complete',
        'implementer 1 3': `mv old.secret new.cfg; echo more=1 >> new.cfg; touch -t 202001010000 new.cfg
          git add -A; complete`,
        'implementer 1 4': 'echo "*.cfg filter=git-crypt" > .gitattributes; complete',
        'implementer 1 5': 'git add --renormalize new.cfg; complete',
      },
    }),
  );
  await box.expectExit(0, 'run', '--yes');
  expect([2, 3, 4, 5].map((attempt) => box.brief(`implementer 1 ${attempt}`))).toEqual([
    expect.stringContaining('copy.cfg holds the text of the encrypted file old.secret'),
    expect.stringContaining('old.secret is encrypted, and has lost its attribute'),
    expect.stringContaining('new.cfg holds the text of the encrypted file old.secret'),
    expect.stringContaining('new.cfg was staged without its filter'),
  ]);
  expect(box.calls().slice(4)).toEqual(['implementer 1', 'spec-reviewer 1']);
  expect(isEncrypted(box, `${BRANCH}:new.cfg`)).toBe(true);
});

test.each(['filter=git-crypt', 'binary'])('a replay does not lose the edit of a file that is %s', async (attribute) => {
  const box = testBox({
    plan: plan('## Wave 1: Both', task(1), task(2)),
    config: { reviews: [] },
    agent: {
      'implementer 1': 'await second; work; echo one >> shared.cfg; complete',
      'implementer 2 1': 'mark second; await landed; work; echo two >> shared.cfg; complete',
      'implementer 2 2': 'complete',
      'implementer 2 3': `$(grep -o 'git cat-file --filters [0-9a-f]*:shared.cfg' "$KLIQUE_BRIEF" | head -1) | tail -1 >> shared.cfg
        complete`,
    },
  });
  box.git('crypt', 'init');
  box.write('.gitattributes', `shared.cfg ${attribute}\n`);
  box.write('shared.cfg', 'start\n');
  box.commitAll('Share');
  const ended = box.expectExit(0, 'run', '--yes', '--parallel', '2');
  await box.marked('second');
  await box.until('the first commit', () => box.commits().length === 1);
  box.mark('landed');
  await ended;
  expect(box.brief('implementer 2 2')).toContain("this task's edit of it is gone");
  expect(box.brief('implementer 2 3')).toContain("shared.cfg lacks this task's edit");
  expect(box.git('cat-file', '--filters', `${BRANCH}:shared.cfg`)).toBe('start\none\ntwo');
});

test('neither done nor the commit of an instance publishes a copy of an encrypted file', async () => {
  const box = encrypted(testBox({ agent: { 'implementer 1': 'work; cp old.secret copy.cfg; blocked "No way."' } }));
  await box.question('--yes');
  await box.answer('done');
  expect((await box.question('--yes')).text).toContain('copy.cfg holds the text of the encrypted file old.secret');
  expect(box.commits()).toEqual([]);

  const other = encrypted(listening());
  const { worktree, branch } = await make(other, 'one');
  other.git('-C', worktree, 'mv', 'old.secret', 'moved.cfg');
  other.write(join(worktree, 'moved.cfg'), 'colour=blue\n');
  expect((await other.expectExit(1, 'instance', 'pause', 'one')).stderr).toMatch(/moved\.cfg\s+holds\s+the\s+text/);
  expect(other.git('rev-parse', branch)).toBe(other.git('rev-parse', 'main'));
});
