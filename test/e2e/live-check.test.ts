import { mkdirSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { keepRunningCheck, readRunningCheck } from '../../src/store/running-check.ts';
import { testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

/** Its check prints in steps, and waits for the test between them. The second run is the one in a fresh worktree. */
function withSlowCheck() {
  const box = testBox({
    plan: plan(task(1, { check: 'make check' })),
    config: { reviews: [] },
  });
  box.program(
    'make',
    `if [ -e "$BOX/marks/end" ]; then echo on the branch; await fresh; exit; fi
    seq 100000; printf '\\033[31mred\\033[0m \\007bell\\n'; await more
    printf '10%%\\r90%%\\r'; await end`,
  );
  return box;
}

test("the Agent tab follows a task's check, and then its branch's", async () => {
  const box = withSlowCheck();
  await box.expectExit(0, 'run', '--yes', '--detach');
  const screen = await openScreen(box, { width: 80, height: 24 });
  await screen.sees(/Running: make check.*100000.*red \\x07bell/s);
  box.mark('more');
  await screen.sees(/Running: make check.*bell.*90%/s);
  screen.press('PageUp');
  await screen.sees('99985');
  screen.press('PageDown');
  box.mark('end');
  await screen.sees(/Checking the branch: make check.*on the branch/s);
  box.mark('fresh');
  await screen.sees('The task is done');
  expect(screen.text()).not.toContain('make check');
});

test("the live line has the check's command and its latest line, and a pipe gets neither", async () => {
  const box = withSlowCheck();
  const piped = box.klique('run', '--yes');
  await box.until('the run', () => box.calls().length > 0);
  const terminal = box.terminal('klique run', { width: 80 });
  await terminal.sees('Task 1: make check › red \\x07bell');
  box.mark('more');
  await terminal.sees('Task 1: make check › 90%');
  box.mark('end');
  await terminal.sees('klique/sample: make check › on the branch');
  box.mark('fresh');
  await terminal.sees('[exit 0]');
  expect(terminal.screen() + (await piped).stdout).not.toMatch(/›|bell/);
});

test('only the end of a log is read, and only by the op that started its check', () => {
  const box = testBox();
  const log = box.home.run('r', 't1', '012-check', 'check-1.log');
  const read = (op) => readRunningCheck(box.home, 'r', { key: 't1', op }, 1000);
  mkdirSync(box.home.run('r', 't1'), { recursive: true });
  keepRunningCheck(box.home, 'r', 't1', { command: 'make', purpose: 'again', log });
  expect([read(12), read(13)]).toEqual([{ command: 'make', purpose: 'again', output: '' }, null]);
  box.write(log, '');
  // A hole takes no disk space, and this one is larger than any string.
  truncateSync(log, 2 ** 32);
  expect(read(12).output.length).toBeLessThan(1100);
});
