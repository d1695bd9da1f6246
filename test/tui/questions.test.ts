import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { openScreen } from '../support/screen.ts';

const SMALL = { width: 80, height: 24 };

async function start(box) {
  const screen = await openScreen(box, SMALL);
  screen.press('R');
  await screen.sees('Run 1 task');
  await screen.answers('y');
  return screen;
}

test('a task that waits for the start question says so, and Enter opens it', async () => {
  const box = testBox();
  await box.question();
  const screen = await openScreen(box, SMALL);
  await screen.sees('Question q1 waits for you');
  screen.press('Enter');
  await screen.sees('Run 1 task');
});

test('blocked, advance, review and the task gate are answered from their dialogs, with their evidence', async () => {
  const box = testBox({
    config: { auto_verify: false, reviews: ['spec'] },
    agent: {
      'implementer 1 1': 'report blocked --issue "No key for the door"',
      'implementer 1 3': 'seq 12 >> task-1.txt; work; complete',
      'spec-reviewer 1 1': 'report needs-changes --issue "Too short" --note "Nice name"',
    },
  });
  const screen = await start(box);
  await screen.opensQuestion('blocked', 'No key for the door', /s +skip/, /x +stop/);
  // Enter alone answers nothing, and a note outlives its dialog.
  screen.write('\rrUnder the mat');
  await screen.sees('Under the mat');
  screen.write('\x1b\x1b');
  await screen.seesNo('─ Question');
  screen.write('or');
  await screen.sees('Under the mat');
  await screen.answers('Enter');

  await screen.opensQuestion('waits for you before its checks', 'Made part 1', '+task 1, attempt 2');
  expect(box.brief('implementer 1 2')).toContain('Under the mat');
  await screen.answers('y');

  await screen.opensQuestion('asks for changes', 'Too short', 'Nice name');
  screen.press('m', 'Enter');
  await screen.sees('"modify" needs your words.');
  screen.paste('Make it\rlonger');
  await screen.answers('Enter');
  await screen.opensQuestion('waits for you before its checks');
  expect(box.brief('implementer 1 3')).toMatch(/Make it\n\W*longer/);
  await screen.answers('Tab', 'Enter');

  await screen.opensQuestion('approved', '✓ test -f task-1.txt', 'A task-1.txt', /↓ \d+ more lines/);
  screen.press('PageDown');
  await screen.sees('+task 1, attempt 3');
  screen.click(screen.find('commit and go on'));
  await screen.sees('1/1 done, waits for you');
  await screen.opensQuestion('is built');
  await screen.answers('k');
  await screen.sees('1/1 done, finished');
  expect(box.commits()).toEqual(['feat: part 1']);
});

test('a failed set-up, a red base and the fix limit are answered from their dialogs, with their output', async () => {
  const box = testBox({ config: { setup: ['prepare'], verify: ['judge'], max_fix_rounds: 0, reviews: [] } });
  box.program('prepare', 'echo the disk is full; exit 1');
  box.program('judge', 'printf "\\033[31m3 tests fail\\033[0m\\n"; exit 1');
  const screen = await start(box);
  await screen.opensQuestion('cannot go on', 'the disk is full');
  box.program('prepare', 'true');
  await screen.answers('r');

  await screen.sees('1 question · o');
  // The task has no agent to attach to yet.
  screen.press('Enter');
  await screen.sees('fail before any task has run');
  await screen.sees('3 tests fail');
  await screen.answers('c');

  await screen.opensQuestion('still not right', '3 tests fail', /d +defer/);
  await screen.answers('a');
  await screen.sees(/T1: Part 1 +done\*/);
});

test("an agent's own dialog is answered by attaching, and its question closes by itself", async () => {
  const box = testBox({
    config: { reviews: [], task_gate_mode: 'auto' },
    agent: {
      implementer: 'printf "Delete the cache? [y/N] "; read -r reply; echo "$reply" > task-1.txt; await go; complete',
    },
  });
  const screen = await start(box);
  await screen.opensQuestion('asks for an answer', 'Delete the cache?');
  expect(screen.text()).not.toContain('klique attach');
  screen.press('a');
  await screen.sees('Ctrl-Q detaches');
  screen.write('nope\r');
  await screen.sees('[y/N] nope');
  screen.press('C-q');
  await screen.sees('? help');
  await screen.seesNo('1 question');
  box.mark('go');
  await screen.sees('1/1 done');
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('nope');
});

test('a question that opens while someone types rings the bell, counts in the header and takes no key', async () => {
  const box = testBox({ config: { reviews: [] }, agent: { implementer: 'await go; work; complete' } });
  await box.question();
  await box.answer('yes');
  const screen = await openScreen(box, SMALL);
  screen.write('nhalf a ti');
  await screen.sees('half a ti');
  expect(screen.ask('#{window_bell_flag}')).toBe('0');
  box.mark('go');
  await screen.sees('1 question · o');
  expect(screen.ask('#{window_bell_flag}')).toBe('1');
  screen.write('tle, yay');
  await screen.sees('half a title, yay');

  screen.press('Escape');
  await screen.seesNo('New instance');
  screen.write('ocOne more thi');
  await screen.sees('One more thi');
  await box.answer('yes');
  await screen.sees('no longer open');
  screen.write('ng, quite');
  await screen.sees('One more thing, quite');
});
