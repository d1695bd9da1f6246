import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { expectOneCommitEach } from '../system/git/repository.ts';
import { attachedToRecorder } from '../system/tmux/typing.ts';
import { REFTABLE_GIT, TMUXES, useVersion } from './support/install-versions.ts';

const FIRST_KEYS = [
  ...Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index)),
  ...'\r\t\x7f\x03',
  '\x1b[A',
];

describe.each(TMUXES)('with %s', (spec) => {
  test('the first key reaches the agent and holds the task, whichever it is, and a paste stays whole', async () => {
    const box = testBox();
    useVersion(box, spec);
    // Keys that follow each other this fast would pass for a paste, which no binding sees.
    box.write(box.home.path('tmux.conf'), 'set -g assume-paste-time 0\n');
    const { session, terminal, typed } = await attachedToRecorder(box);
    let wanted = '';
    for (const keys of [...FIRST_KEYS.filter((key) => key !== ';'), ';x', 'é\r', '\x1b[200~one\rtwo\x1b[201~x']) {
      await session.forgetTyping();
      box.tmux('switch-client', '-T', 'watching');
      terminal.tmux('send-keys', '-t', terminal.target, '-H', ...Buffer.from(keys).toString('hex').match(/../g));
      wanted += keys;
      await box.until(`${JSON.stringify(keys)} to arrive`, () => typed().length >= wanted.length);
      expect([typed(), (await session.pane()).wasTypedIn]).toEqual([wanted, true]);
    }
  });

  test('a plan runs, and doctor finds no fault with tmux', async () => {
    const box = testBox({ plan: planOf(2) });
    useVersion(box, spec);
    await box.expectExit(0, 'run', '--yes');
    expectOneCommitEach(box, 2);
    expect((await box.klique('doctor')).stdout).toMatch(new RegExp(`tmux +${spec.slice(5)}$`, 'm'));
  });
});

describe('with reftable storage', () => {
  function reftableBox(options) {
    const box = testBox({ ...options, config: { reviews: [] } });
    useVersion(box, REFTABLE_GIT);
    // Migrating refuses reflogs in some versions.
    box.git('reflog', 'expire', '--expire=all', '--all');
    box.git('refs', 'migrate', '--ref-format=reftable');
    return box;
  }

  test.each(['cherry-pick', 'revert'])('an unfinished %s goes back, and lends the commit no author', async (verb) => {
    const box = reftableBox({
      agent: {
        'implementer 1 1': `work; git ${verb} side; echo both > README.md; git add -A; complete`,
        'implementer 1 2': `git ${verb} --quit; complete`,
      },
    });
    box.git('switch', '-qc', 'side');
    for (const text of ['one\n', 'two\n']) {
      box.write('README.md', text);
      box.git('commit', '-qam', 'Theirs', '--author', 'Stranger <stranger@example.com>');
    }
    box.git('switch', '-q', 'main');
    await box.expectExit(0, 'run', '--yes');
    expect(box.brief('implementer 1 2')).toContain(`git ${verb} is unfinished`);
    expectOneCommitEach(box, 1);
  });

  test("a killed git's locks on the tables are removed", async () => {
    const box = reftableBox();
    await box.question('--yes', '--gate', 'gated');
    const own = box.git('-C', await box.worktree(), 'rev-parse', '--absolute-git-dir');
    const locks = [`${box.repo}/.git`, own].map((folder) => `${folder}/reftable/tables.list.lock`);
    for (const lock of locks) box.write(lock, '');
    await box.answer('yes');
    await box.expectExit(0, 'run');
    expectOneCommitEach(box, 1);
    expect(locks.filter(existsSync)).toEqual([]);
  });
});
