import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { sections, withForge } from '../support/deliveries.ts';
import { githubToken } from '../support/fake-keys.ts';
import { hasLines } from '../support/instances.ts';
import { planOf } from '../support/plans.ts';
import { button, commentOn, file, openFirstTask, openTask, sendComments } from '../support/review-page.ts';
import { openScreen } from '../support/screen.ts';
import { checkScreen, openPaired } from '../support/web-page.ts';

const rounds = (box) => box.calls().filter((call) => call.startsWith('implementer')).length;

async function expectNoComments(page, path) {
  expect(await button(file(page, path), 'Comment on added line 1').isDisabled()).toBe(true);
  await file(page, path).locator('.line > code').first().tap();
  expect(await page.locator('.draft').count()).toBe(0);
  expect(await page.getByRole('button', { name: /^Ask for changes/ }).count()).toBe(0);
}

test('a comment reaches the implementer while a reviewer is blocked', async () => {
  const box = testBox({ config: { reviews: ['spec'] }, agent: { 'spec-reviewer': 'exit 1' } });
  const { page } = await openFirstTask(box, 1440);
  expect((await box.status()).questions).toMatchObject([{ kind: 'blocked' }]);
  box.script({});
  await commentOn(page, 'task-1.txt', 'added line 1', 'Too terse.');
  await sendComments(page);
  expect((await box.question()).kind).toBe('task_gate');
  expect(rounds(box)).toBe(2);
  expect(box.brief('implementer 1 2')).toContain('Too terse.');
});

test('comments whose reply was lost make one round when sent again, and the same words written anew make another', async () => {
  const box = testBox({ config: { reviews: [] } });
  const { page } = await openFirstTask(box, 390);
  await commentOn(page, 'task-1.txt', 'added line 1', 'Too terse.');
  await page.route('**/api/act', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByRole('button', { name: /^Ask for changes/ }).click();
  await button(page, 'Send 1 comment').click();
  await page.getByRole('dialog').getByText('klique web cannot be reached.').waitFor();
  await box.question();

  await page.reload();
  await sendComments(page);
  await page.getByText('These comments had been sent already.').waitFor();
  await box.question();
  expect(rounds(box)).toBe(2);

  await commentOn(page, 'task-1.txt', 'added line 1', 'Too terse.');
  await sendComments(page);
  await box.question();
  expect(rounds(box)).toBe(3);
});

test("approving all, or merging, warns of another page's drafts, and what is merged takes no more", async () => {
  const box = testBox({ plan: planOf(2), config: { reviews: [], task_gate_mode: 'deferred' } });
  await box.question();
  await box.answer('yes');
  await box.question();
  const { page } = await openTask(box, 390);
  const warning = page.getByRole('dialog', { name: 'You have 1 unsent comment' });
  await commentOn(page, 'task-1.txt', 'added line 1', 'Too terse.');
  await page.getByRole('link', { name: 'Next task' }).click();
  await file(page, 'task-2.txt').waitFor();
  await button(page, 'Approve all…').click();
  await button(page, 'Approve all').click();
  await button(warning, 'Approve without sending').click();
  await page.waitForURL(/#\/run\/[^/]+$/);
  expect((await box.question()).kind).toBe('finish');

  await page.getByRole('link', { name: /^Review the change/ }).click();
  await page.getByRole('button', { name: /^merge/ }).click();
  await button(warning, 'Approve without sending').click();
  await page.locator('.page-head').getByText('merged').waitFor();
  await expectNoComments(page, 'task-2.txt');
  await checkScreen(page, 'merged');
  await page.getByRole('link', { name: 'Task 2: Part 2' }).click();
  await page.getByRole('heading', { name: 'Task 2: Part 2' }).waitFor();
  await expectNoComments(page, 'task-2.txt');
});

test("a review's verdict is notified, and its page offers no comment and no branch", async () => {
  const box = testBox({
    plan: null,
    agent: { 'quality-reviewer': "report needs-changes --issue 'a.txt:1: say good'" },
    config: {
      notify_events: ['finished'],
      notify_command: 'printf "%s\\n" "$KLIQUE_MESSAGE" "$KLIQUE_COMMAND" >> "$BOX/notes"',
    },
  });
  box.git('checkout', '-qb', 'feature');
  box.write('a.txt', 'bad\n');
  box.commitAll('Greet');
  box.git('checkout', '-q', 'main');
  await box.expectExit(1, 'review', 'feature', '--yes');
  const [message, command] = await hasLines(box, 'notes', 2);
  expect(message).toContain('Not passed');
  expect((await box.kliqueWith({ cwd: box.root }, ...command.split(' ').slice(1))).stdout).toContain('say good');

  const { page } = await openTask(box, 390);
  await expectNoComments(page, 'a.txt');
  expect(await page.getByRole('link', { name: 'Whole branch' }).count()).toBe(0);
});

test('the screen and the home page call a review outdated while its work is not what passed', async () => {
  const box = testBox({ plan: null, config: { verify: ['true'], reviews: [] } });
  box.git('switch', '-qc', 'feature');
  box.write('a.txt', '1\n');
  box.commitAll('Work');
  await box.expectExit(0, 'review', 'feature', '--yes');
  const [screen, { page }] = await Promise.all([openScreen(box), openPaired(box, 390)]);
  const bothShow = async (row, badge) => {
    await screen.lists('▼ Tasks 1/1', row);
    await page.getByText(badge, { exact: true }).waitFor();
  };
  await bothShow('✓ T1: feature passed', 'finished');

  box.write('a.txt', '2\n');
  box.commitAll('More');
  await bothShow('! T1: feature outdated', 'outdated');
  await screen.sees('No longer passed');
  expect((await openScreen(box)).rows().join()).not.toContain('passed');
  box.git('reset', '-q', '--hard', 'HEAD^');
  await bothShow('✓ T1: feature passed', 'finished');
});

test('a run that has ended with a skipped task needs you', async () => {
  const box = testBox({ config: { reviews: [] }, agent: { implementer: "report blocked --issue 'Which?'" } });
  await box.expectExit(3, 'run', '--yes');
  await box.answer('skip');
  await box.until('the end', () => box.runs()[0].mode === 'finished');
  const { page } = await openPaired(box, 390);
  await page.getByText('It has finished with 1 skipped task.').waitFor();
  expect(await page.getByText('Nothing needs you').count()).toBe(0);
});

test('a run that only watches its pull request needs you for its alerts', async () => {
  const { box } = await withForge({
    plan: sections(1),
    agent: { implementer: 'work; echo more >> README.md; complete' },
  });
  await box.expectExit(0, 'run', '--yes', '--watch', '--detach');
  const { page } = await openPaired(box, 390);
  await page.getByText('It is built, with 1 alert.').waitFor();
  expect((await box.plan()).mode).toBe('running');
  expect(await page.getByText('Nothing needs you').count()).toBe(0);
});

test('a run whose checkout has moved says so wherever it is met, and comes back with it', async () => {
  const box = testBox({ config: { reviews: [] } });
  const { page, visit } = await openFirstTask(box, 1440);
  const [{ id }] = (await box.status()).questions;
  await file(page, 'task-1.txt').waitFor();
  const [former, gone] = [box.repo, `The checkout ${box.repo} is gone.`];
  box.repo = `${former}-moved`;
  renameSync(former, box.repo);

  await button(page, 'Approve').click();
  await page.getByRole('region', { name: 'Your answer' }).getByText(gone).waitFor();
  await visit('/');
  await page.getByText('Its checkout was moved or deleted').waitFor();
  await checkScreen(page, 'home-lost');
  await visit(`/question/${id}`);
  await page.getByText(gone).waitFor();

  await box.status();
  await page.getByRole('link', { name: /^Review the change/ }).click();
  await button(page, 'Approve').click();
  await box.until('the commit', () => box.commits().length === 1);
});

async function commitOnBranch(box, path, content) {
  const worktree = await box.worktree();
  box.write(`${worktree}/${path}`, content);
  box.git('-C', worktree, 'add', path);
  box.git('-C', worktree, 'commit', '-qm', `Add ${path}`);
}

test('a commit that comes while the finish question waits is shown before it is merged', async () => {
  const box = testBox({ config: { task_gate_mode: 'auto', reviews: [] } });
  await box.question();
  await box.answer('yes');
  const { page } = await openPaired(box, 1440, `/question/${(await box.question()).id}`);
  await file(page, 'task-1.txt').waitFor();
  await commitOnBranch(box, 'late.txt', 'late\n');

  await page.getByRole('button', { name: /^merge/ }).click();
  await page.getByText('The files have changed since you were shown them.').waitFor();
  expect(box.git('ls-tree', '--name-only', 'main')).toBe('README.md\ndocs');
  await button(page, 'Load the new change').click();
  await file(page, 'late.txt').waitFor();
  await page.getByRole('button', { name: /^merge/ }).click();
  await page.locator('.page-head').getByText('merged').waitFor();
  expect(box.git('ls-tree', '--name-only', 'main')).toContain('late.txt');
});

test("a commit that comes while a delivery's alert waits is shown before it is pushed", async () => {
  const { box, forge } = await withForge({ plan: sections(1) });
  await box.question('--yes', '--gate', 'deferred');
  await commitOnBranch(box, 'token.txt', `${githubToken()}\n`);
  await box.answer('yes');
  const { id, kind } = await box.question();
  expect(kind).toBe('alert');
  const { page } = await openPaired(box, 390, `/question/${id}`);
  const accept = async () => {
    await page.getByRole('button', { name: /^accept/ }).click();
    await button(page.getByRole('dialog'), 'Accept').click();
  };
  await file(page, 'token.txt').waitFor();
  await commitOnBranch(box, 'late.txt', 'late\n');

  await accept();
  await page.getByText('The files have changed since you were shown them.').waitFor();
  await button(page, 'Load the new change').click();
  await file(page, 'late.txt').waitFor();
  await accept();
  await page.getByRole('link', { name: 'Pull request' }).waitFor();
  expect(forge.git('ls-tree', '--name-only', 'klique/sample-pr-1')).toContain('late.txt');
});

test.each(['comment', 'approval'])(
  'after a reboot, the reply to your %s says that the run has to be resumed',
  async (kind) => {
    const box = testBox({ config: { reviews: [] } });
    const { page } = await openFirstTask(box, 390);
    await box.expectExit(0, 'engine', 'stop');
    box.tmux('kill-server');
    if (kind === 'comment') await sendComments(page, 'Too terse.');
    else await button(page, 'Approve').click();
    await page.getByText('The run is paused, so nothing follows until you resume it.').waitFor();
    expect(box.runs()[0].mode).toBe('paused');
  },
);

test('two rounds at a deferred gate, sent while a later task is at work, both reach an implementer', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: [] },
    agent: { 'implementer 2 1': 'mark two; await go; work; complete' },
  });
  await box.expectExit(0, 'run', '--yes', '--gate', 'deferred', '--detach');
  await box.marked('two');
  const { page } = await openTask(box, 1440);
  await sendComments(page, 'Too terse.');
  await sendComments(page, 'Too loud.');
  box.mark('go');
  await box.question();
  await box.answer((await box.status()).questions[0].id, 'auto');
  await box.klique('run');
  expect(box.brief('implementer 1 2')).toContain('Too terse.');
  expect(box.brief('implementer F1 1')).toContain('Too loud.');
});

test('a question is notified though the checkout has moved', async () => {
  const box = testBox({
    config: { reviews: [], notify_command: 'echo "$KLIQUE_QUESTION_KIND" >> "$BOX/notes"' },
    agent: { implementer: 'mark working; await go; work; complete' },
  });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  renameSync(box.repo, `${box.repo}-moved`);
  box.mark('go');
  expect(await hasLines(box, 'notes', 1)).toEqual(['error']);
});
