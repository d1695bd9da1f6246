import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

/** Task 1 changes a protected file, and keeps that change when it is sent back. */
const insisting = () =>
  testBox({
    plan: planOf(2),
    files: { 'ci.yml': 'strict\n' },
    config: { reviews: [], protected_paths: ['ci.yml'], alerts: { outside_task: 'off' } },
    agent: { 'implementer 1': `work; echo lax > ci.yml; report complete --summary "$(printf 'It is \\033[2Jneeded')"` },
  });

test('an accepted alert is in the status, the end of the run and the summary', async () => {
  const box = insisting();
  expect((await box.question('--yes')).kind).toBe('alert');
  const alert = {
    kind: 'protected',
    path: 'ci.yml',
    text: expect.stringContaining('ci.yml'),
    level: 'stop',
    reason: expect.stringContaining('needed'),
  };
  const alertsOf = ({ tasks }) => tasks.map(({ alerts }) => alerts);
  expect(alertsOf((await box.status()).plans[0])).toEqual([[{ ...alert, accepted: false }], []]);

  await box.answer('accept');
  const { stdout: ending } = await box.expectExit(0, 'run');
  expect(ending).toMatch(/Take a look: the work has 1 alert.*\n {2}! Task 1: protected \(stop, accepted.*needed”\n$/);
  expect(ending).toContain('2 tasks implemented. Alerts on task 1.');
  const print = async (...args) => (await box.expectExit(0, ...args)).stdout;
  const [status, summary, json, events] = await Promise.all([
    print('status'),
    print('summary'),
    print('summary', '--json'),
    print('run', '--json'),
  ]);
  expect(status).toMatch(/2\/2 done, finished, 1 alert.*! 1 Part 1.*! protected \(stop, accepted.*✓ 2/s);
  expect(summary).toMatch(/^Finished, but take a look.*Alerts.*Files: ci\.yml, task-1\.txt.*Files: task-2\.txt/s);
  expect(summary).toContain('The config turns these alerts off: outside_task.');
  expect(ending + status + summary).not.toContain('\x1b');
  expect(alertsOf(JSON.parse(json))).toEqual([[{ ...alert, accepted: true }], []]);
  expect(JSON.parse(events.trim().split('\n').at(-1))).toMatchObject({ event: 'end', exit_code: 0, alerts: 1 });
});

test('the summary does without the files of a commit that git no longer has', async () => {
  const box = testBox({ plan: planOf(2), config: { reviews: [] } });
  await box.expectExit(0, 'run', '--yes');
  const stored = box.home.run(box.runs()[0].id, 'run.json');
  box.write(stored, box.read(stored).replaceAll((await box.tasks())[0].commit, 'f'.repeat(40)));
  const { tasks } = JSON.parse((await box.expectExit(0, 'summary', '--json')).stdout);
  expect(tasks.map(({ files }) => files)).toEqual([[], ['task-2.txt']]);
});

test('the screen marks the task and its group, and accepts only the typed word', async () => {
  const box = insisting();
  await box.question('--yes');
  const screen = await openScreen(box, { width: 80, height: 24 });
  await screen.sees(/▼ Tasks +! 0\/2/);
  await screen.sees(/T1: Part 1 +! \? /);
  screen.press('3');
  await screen.sees(/Alerts.*\n.*- protected \(stop\)/);
  await screen.opensQuestion('held up by 1 alert', 'needed');
  screen.press('Tab', 'Enter', 'y', 'Enter');
  await screen.sees('That is not the word "accept"');
  screen.press('Escape');
  await screen.sees('Esc later');
  screen.press('a', 'Enter');
  await screen.sees('That is not the word "accept"');
  expect((await box.tasks())[0].alerts).toMatchObject([{ accepted: false }]);
  screen.write('accept');
  await screen.answers('Enter');
  await screen.sees('2/2 done, finished, 1 alert');
});

test('at the prompt of klique run, the first letter does not accept an alert', async () => {
  const terminal = insisting().terminal('klique run --yes');
  await terminal.sees('accept / retry / stop >');
  terminal.type('a');
  await terminal.sees(/type the whole word\.\naccept \/ retry/);
  terminal.type('accept');
  await terminal.sees(/Take a look: the work has 1 alert.*\[exit 0\]/s);
});
