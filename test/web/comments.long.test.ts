import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';
import {
  button,
  commentOn,
  file,
  openFirstTask,
  openTask,
  row,
  section,
  sendComments,
} from '../support/review-page.ts';
import { checkScreen } from '../support/web-page.ts';

const THREE_LINES = { 'implementer 1 1': `printf 'one\\ntwo\\nthree\\n' > task-1.txt; complete` };

test('drafts outlast a failed send, a live update and a changed diff, and follow their lines', async () => {
  const box = testBox({
    agent: { ...THREE_LINES, 'implementer 1 2': `printf 'new\\nnewer\\none\\nthree\\n' > task-1.txt; complete` },
  });
  const { page } = await openFirstTask(box, 390);
  await commentOn(page, 'task-1.txt', 'added line 2', 'About two.');
  await commentOn(page, 'task-1.txt', 'added line 3', 'Never mind.');
  await row(page, 'three').getByRole('button', { name: 'Delete' }).click();
  await page.route('**/api/act', (route) => route.abort(), { times: 1 });
  await page.getByRole('button', { name: /^Ask for changes/ }).click();
  await button(page, 'Send 1 comment').click();
  await page.getByRole('dialog').getByText('klique web cannot be reached.').waitFor();
  await button(page, 'Not yet').click();

  await row(page, 'one').locator('code').tap();
  await page.keyboard.type('About');
  await box.answer('comment', '--text', 'From the shell.');
  await box.question();
  await button(page, 'Load the new change').waitFor();
  await page.keyboard.type(' one.');
  await button(page, 'Load the new change').click();
  await row(page, 'newer').waitFor();
  expect(await row(page, 'one').locator('textarea').inputValue()).toBe('About one.');
  expect(await page.locator('.astray .draft').innerText()).toMatch(/task-1.txt:2\s+two\s+About two\./);
  await checkScreen(page, 'drafts');

  await sendComments(page);
  await box.question();
  const brief = box.brief('implementer 1 3');
  expect(brief).toMatch(/At task-1.txt:2, which in an earlier version read "two":\n.*About two\./);
  expect(brief).toMatch(/At task-1.txt:3, which reads "one":\n.*About one\./);
  expect(brief).not.toContain('Never mind.');
});

test('the keyboard alone goes from file to file, and writes, edits and sends a comment', async () => {
  const box = testBox({ agent: { 'implementer 1 1': `echo a > a.txt; ${THREE_LINES['implementer 1 1']}` } });
  const { page } = await openFirstTask(box, 1440);
  const press = async (keys) => {
    for (const key of keys.split(' ')) await page.keyboard.press(key);
  };
  const focused = () => page.locator(':focus');
  await file(page, 'task-1.txt').waitFor();
  await press('?');
  await page.getByRole('dialog', { name: 'Keys' }).waitFor();
  await checkScreen(page, 'keys');
  await press('Escape j j k');
  expect(await focused().innerText()).toContain('a.txt');
  await press('j Tab ArrowDown Enter');
  await page.keyboard.type('a plan');
  await press('Escape');
  expect(await focused().getAttribute('aria-label')).toBe('Comment on added line 2');
  await press('Tab Tab Enter End');
  await page.keyboard.type(', edited');
  await press('Control+Enter c');
  await button(page, 'Send 1 comment').press('Enter');

  await box.until('the fix round', () => box.calls().filter((call) => call === 'implementer 1').length === 2);
  await box.question();
  expect(box.brief('implementer 1 2')).toMatch(/At task-1.txt:2, which reads "two":\n.*a plan, edited/);
});

test('a running check shows its output, and a comment sends back the task that is under way', async () => {
  const box = testBox({ plan: plan(task(1, { check: 'sh check.sh' })), files: { 'check.sh': 'slow\n' } });
  box.program('slow', 'echo first half; mark checking; await more; echo second half; await end');
  await box.expectExit(0, 'run', '--yes', '--gate', 'gated', '--detach');
  await box.marked('checking');
  const { page } = await openTask(box, 1440);
  await section(page, 'Checks').getByText('first half').waitFor();
  box.mark('more');
  await section(page, 'Checks').getByText('second half').waitFor();
  expect(await section(page, 'Checks').locator('.badge').allInnerTexts()).toEqual(['running']);
  await checkScreen(page, 'running');

  await commentOn(page, 'task-1.txt', 'added line 1', 'Wrong file.');
  await sendComments(page);
  box.mark('end');
  await box.question();
  expect(box.brief('implementer 1 2')).toContain('Wrong file.');
});

test('a comment on a committed task becomes one fix, and damaged drafts cost no others', async () => {
  const box = testBox({ plan: planOf(2) });
  await box.question('--yes', '--gate', 'gated');
  await box.answer('yes');
  await box.question();
  const { page } = await openTask(box, 1440);
  await commentOn(page, 'task-1.txt', 'added line 1', 'Too terse.');
  await page.evaluate(`{
    const item = Object.keys(localStorage).find((name) => name.startsWith('klique drafts'));
    const { comments } = JSON.parse(localStorage[item]);
    localStorage[item] = JSON.stringify({ note: 7, comments: [{ line: 'x' }, ...comments] });
  }`);
  await page.reload();
  await row(page, 'attempt 1').getByText('Too terse.').waitFor();
  await sendComments(page);

  await box.answer('yes');
  await box.question();
  expect(box.brief('implementer F1 1')).toMatch(/At task-1.txt:1, .*\n.*Too terse\./);
});

test('a finding stands at the line that it names, however its path is written, and says when it is old', async () => {
  const issues = [
    '`./task-1.txt:1` dotted',
    '(in b c.js:1) spaced',
    'deep.js:1-4 short',
    'other/task-1.txt:2 elsewhere',
  ];
  const box = testBox({
    agent: {
      'implementer 1 1': `mkdir lib; echo nested > lib/deep.js; echo blank > 'b c.js'; ${THREE_LINES['implementer 1 1']}`,
      'implementer 1 2': 'work; mark fixing; hang',
      'spec-reviewer': `report needs-changes --issue "$PWD/task-1.txt:3: absolute" ${issues.map((one) => `--issue '${one}'`).join(' ')}`,
    },
  });
  await box.question();
  await box.answer('yes');
  expect((await box.question()).kind).toBe('review');
  const { page } = await openTask(box, 1440);
  await button(page, '4 findings in the diff').click();
  for (const [code, word] of Object.entries({ one: 'dotted', blank: 'spaced', nested: 'short', three: 'absolute' }))
    expect(await row(page, code).locator('.finding p').innerText()).toContain(word);
  expect(await section(page, 'Reviews').locator('.finding p').allInnerTexts()).toEqual([issues[3]]);
  expect(await page.getByText('About an earlier version').count()).toBe(0);
  expect(box.brief('spec-reviewer 1 1')).toMatch(/--issue 'file:line: .*--note '...'`, with its file:line/s);
  await checkScreen(page, 'findings');

  await page.getByRole('button', { name: /^yes/ }).click();
  await box.marked('fixing');
  await page.reload();
  await row(page, 'three').getByText('About an earlier version').waitFor();
});
