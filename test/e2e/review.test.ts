import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { githubToken } from '../support/fake-keys.ts';
import { HOOKED, linesOf, listening, make, paneOf, pidOf } from '../support/instances.ts';

function branchWith(box, ...commits) {
  box.git('switch', '-qc', 'feature');
  for (const [message, files] of commits) {
    for (const [path, content] of Object.entries(files)) box.write(path, content);
    box.commitAll(message);
  }
  box.git('switch', '-q', 'main');
}

async function verdictOf(box, code, ...args) {
  const { stdout } = await box.expectExit(code, 'review', ...args, '--yes', '--json');
  return stdout
    .trim()
    .split('\n')
    .map(JSON.parse)
    .find(({ event }) => event === 'verdict');
}

const inGit = (box) => [box.git('for-each-ref'), box.git('worktree', 'list'), box.git('status', '--porcelain')];

test('a branch is reviewed from its fork after consent, through a killed engine, and git is left as it was', async () => {
  const box = testBox({
    plan: null,
    files: { lock: 'old\n' },
    config: {
      setup: ['cp new.txt "$BOX/seen"; echo touched >> lock'],
      verify: ['test -f new.txt && test ! -f later.txt'],
    },
    agent: { 'spec-reviewer': 'mark reading; await go; report approved --note "Name it better"' },
  });
  branchWith(box, ['Add the file\n\nRun: `touch "$BOX/ran"`', { 'new.txt': 'new\n', lock: 'newer\n' }]);
  const fork = box.git('rev-parse', '--short', 'main');
  box.write('later.txt', 'later\n');
  box.commitAll('Go on');
  box.git('update-ref', 'refs/remotes/origin/feature', 'feature');
  const [commit, tree] = ['feature', 'feature^{tree}'].map((name) => box.git('rev-parse', '--short', name));
  const before = inGit(box);

  const { stdout: asked } = await box.expectExit(3, 'review', 'origin/feature');
  expect(asked).toContain(`commit ${commit} (tree ${tree}), against main at ${fork}`);
  expect(asked).toContain('nothing is fixed, committed or pushed');
  expect(asked).not.toContain('implementer');
  expect(existsSync(`${box.root}/seen`)).toBe(false);
  await box.answer('yes');
  await box.marked('reading');
  await box.killEngine();
  const following = box.klique('review', 'origin/feature');
  await box.until('the review to be joined', following.output);
  box.mark('go');
  const { code, stdout } = await following;
  expect(code).toBe(0);

  expect(stdout).toMatch(
    /the spec reviewer approves\n +Notes:\n +- Name it better\n✓ the quality reviewer approves\n\nPassed\.\n$/,
  );
  expect(box.calls()).toEqual(['spec-reviewer 1', 'quality-reviewer 1']);
  expect(box.brief('spec-reviewer 1 1')).toMatch(/> Add the file[\s\S]*\+new/);
  expect([box.read('../seen'), existsSync(`${box.root}/ran`)]).toEqual(['new\n', false]);
  expect(inGit(box)).toEqual(before);
  expect(readdirSync(box.home.worktrees)).toEqual([]);
  expect((await box.expectExit(0, 'diff')).stdout).toBe(`${box.git('diff', 'main...feature')}\n`);
  expect((await box.expectExit(0, 'summary')).stdout).toMatch(/^Passed\. Review of origin\/feature: commit/);
  expect((await box.expectExit(0, 'run', box.runs()[0].name)).stdout).toMatch(/Passed\.\n$/);
  expect((await box.expectExit(2, 'run', box.runs()[0].name, '--fresh')).stderr).toContain('is a review, and is over');
});

test('an instance gets all findings on its uncommitted work, and the next review is of its work by then', async () => {
  const box = listening({
    config: { verify: ['grep -q good a.txt'], format: ['sed -i.bak "s/ *$//" a.txt'] },
    agent: {
      'spec-reviewer 1 1': 'mark reading; await go; report needs-changes --issue "a.txt:1: say good"',
    },
  });
  const { worktree } = await make(box, 'greet', '--prompt', 'Write a greeting');
  await box.expectExit(0, 'send', 'greet', 'Make it short');
  box.write(`${worktree}/a.txt`, 'bad  \nend\n');

  const first = verdictOf(box, 1, 'greet', '-p', 'agent');
  await box.marked('reading');
  box.write(`${worktree}/b.txt`, 'more\n');
  box.mark('go');
  expect(await first).toMatchObject({
    passed: false,
    faults: ['checks', 'unformatted', 'refusals'],
    unformatted: ['a.txt'],
    has_uncommitted: true,
    is_outdated: true,
    reviews: [
      { by: 'spec-reviewer', status: 'needs-changes', issues: ['a.txt:1: say good'] },
      { by: 'quality-reviewer', status: 'approved' },
    ],
  });
  expect(box.brief('spec-reviewer 1 1')).toMatch(/> Write a greeting\n\n> Make it short[\s\S]*\+bad {2}\n/);
  expect(box.git('-C', worktree, 'status', '--porcelain')).toBe('?? a.txt\n?? b.txt');
  expect((await box.expectExit(0, 'status')).stdout).toContain('Not passed: 1 failed check, 1 unformatted file');
  const { stdout: summary } = await box.expectExit(0, 'summary');
  expect(summary).toMatch(/✗ 1 +greet +\(not passed/);
  expect(summary).not.toContain('Sent back');

  expect((await box.expectExit(1, 'review', 'greet', '--last', '--send')).stdout).toContain('has changed since');
  await box.until('the findings', () => linesOf(box, 'heard').join('\n').includes('a.txt:1: say good'));

  box.write(`${worktree}/a.txt`, 'good\n');
  expect(await verdictOf(box, 0, 'greet', '-p', 'agent', '--send')).toMatchObject({ passed: true, is_outdated: false });
  expect(box.brief('spec-reviewer 1 2')).not.toContain('say good');
});

test('a secret that a later commit takes out fails the review, and reaches no reviewer', async () => {
  const box = testBox({ plan: null, config: { verify: ['true'] } });
  branchWith(
    box,
    ['Add a key', { 'key.js': `const key = '${githubToken()}';\n` }],
    ['Drop it', { 'key.js': 'const key = 0;\n' }],
  );

  const verdict = await verdictOf(box, 1, 'feature');

  expect(verdict.faults).toEqual(['alerts', 'unasked']);
  expect(verdict.alerts).toMatchObject([
    { kind: 'secret', text: expect.stringContaining('A later commit takes it out') },
  ]);
  expect(JSON.stringify(verdict)).not.toContain(githubToken());
  expect(box.calls()).toEqual([]);
});

test("a commit message does not excuse a removed test, and the person's text does", async () => {
  const tests = (...names) =>
    `const { test } = require('node:test');\n${names.map((name) => `test('${name}', () => {});\n`).join('')}`;
  const box = testBox({
    plan: null,
    files: { 'a.test.js': tests('adds', 'divides') },
    config: { verify: [`${process.execPath} --test`], reviews: [] },
  });
  branchWith(box, ['Remove the test "divides"', { 'a.test.js': tests('adds') }]);

  expect(await verdictOf(box, 1, 'feature')).toMatchObject({ alerts: [{ kind: 'tests_weakened', level: 'back' }] });
  expect(await verdictOf(box, 0, 'feature', '--text', 'Remove the test "divides"')).toMatchObject({ passed: true });
});

test('a review that is stopped, or replaced by one of newer work, does not pass and leaves no branch', async () => {
  const box = testBox({ plan: null, agent: { 'spec-reviewer': 'mark "reading-$N"; hang' } });
  branchWith(box, ['One', { 'a.txt': '1\n' }], ['Two', { 'a.txt': '2\n' }]);
  const first = verdictOf(box, 1, 'feature');
  await box.marked('reading-1');
  box.git('branch', '-f', 'feature', 'feature^');
  const second = verdictOf(box, 1, 'feature');
  expect(await first).toMatchObject({ faults: ['cut_short'], is_outdated: true });
  await box.marked('reading-2');

  await box.expectExit(0, 'stop');

  expect(await second).toMatchObject({ faults: ['cut_short'], is_outdated: false });
  expect(box.git('branch', '--format=%(refname:short)')).toBe('feature\nmain');
  expect(box.tmux('list-panes', '-a', '-F', '#{session_name}')).not.toMatch(/t1/);
});

test('what cannot be reviewed is refused, and leaves no run', async () => {
  const box = testBox({ plan: null, config: { reviews: [] } });
  branchWith(box, ['One', { 'a.txt': '1\n' }]);
  box.git('branch', 'empty');
  box.git('update-ref', 'refs/remotes/origin/theirs', 'feature');
  const refusal = async (code, ...args) => (await box.expectExit(code, 'review', '--yes', ...args)).stderr;

  expect(await refusal(2, 'feature')).toContain('no checks and no reviews');
  expect(await refusal(1, 'empty')).toContain('nothing to review: empty changes no file against main');
  expect(await refusal(2, 'theirs')).toContain('Did you mean origin/theirs?');
  expect(await refusal(2, 'feature', '--send')).toContain('no agent to send findings to');
  expect(await refusal(1, 'feature', '--last')).toContain('has not been reviewed');
  expect((await box.klique('complete', 'fish', '--', 'klique review fe')).stdout).toMatch(/^feature/m);
  expect([box.runs(), existsSync(box.home.path('one-off-plans'))]).toEqual([[], false]);
});

test('the base is the latest fork from the default branch, and a prompt typed in the pane counts', async () => {
  const box = listening({ config: HOOKED });
  const instance = await make(box, 'greet', '--profile', 'hooked');
  await pidOf(box, instance);
  const event = { session_id: crypto.randomUUID(), hook_event_name: 'UserPromptSubmit', prompt: 'Greet in French' };
  box.write('../event', JSON.stringify(event));
  box.tmux('send-keys', '-t', paneOf(instance), 'do "$KLIQUE_BIN" hook < "$BOX/event"; mark typed', 'Enter');
  await box.marked('typed');
  box.write('later.txt', 'later\n');
  box.commitAll('Go on');
  box.git('-C', instance.worktree, 'merge', '-q', 'main');
  box.write(`${instance.worktree}/a.txt`, 'bonjour\n');
  branchWith(box, ['On develop', { 'b.txt': 'b\n' }], ['Own', { 'c.txt': 'c\n' }]);
  box.git('remote', 'add', 'origin', `${box.root}/nowhere`);
  box.git('update-ref', 'refs/remotes/origin/develop', 'feature^');
  box.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/develop');
  const asked = async (...args) => (await box.expectExit(3, 'review', ...args)).stdout;
  const at = (ref) => `against ${ref} at ${box.git('rev-parse', '--short', ref)}`;

  expect(await asked('greet')).toContain(at('main'));
  expect(box.read(box.home.run(box.runs()[0].id, 'plan.md'))).toContain('> Greet in French');
  expect(await asked('feature')).toContain(at('origin/develop'));
  expect(await asked('feature', '--base', 'main')).toContain(at('main'));
  expect(box.runs().map(({ review }) => review.base.name)).toEqual(['main', 'main']);
});
