import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

test('t says what it will do and what it did, and Enter resumes the whole run that was stopped', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: ['spec'] },
    agent: { 'implementer 1': 'work; mark "working-$N"; hang', 'spec-reviewer 1': 'hang' },
  });
  await box.expectExit(0, 'run', '--yes', '--gate', 'gated', '--detach');
  await box.marked('working-1');
  await box.expectExit(0, 'stop');
  const screen = await openScreen(box);
  await screen.sees('Enter resume');
  screen.press('Enter');
  await box.marked('working-2');
  expect((await box.status()).plans[0].only).toBeNull();

  await screen.sees('t run checks');
  screen.press('t');
  await screen.sees('the checks come next');
  await screen.sees('spec reviewer · agent');
  screen.press('1');
  await screen.sees('t waive review');
  screen.press('t');
  await screen.sees('that review is waived');
  await screen.sees(/T1: Part 1 +\? approve\?/);
  await screen.sees(/implementer · agent +ended/);

  screen.press('p');
  await screen.sees('done, paused');
  screen.press('Enter');
  await screen.sees('Esc later');
  screen.press('y');
  await screen.sees('The run is paused; R resumes it. Answered');
  screen.press('X', 'y');
  await screen.sees('done, stopped');
  screen.press('R');
  await screen.sees(/T2: Part 2 +\? approve\?/);
  expect(box.git('log', '-1', '--format=%B', BRANCH)).toContain('spec reviewer waived');
});

test('a broken config does not keep the person from an agent, whose bar says when it has ended', async () => {
  const box = testBox({ plan: null });
  await box.expectExit(0, 'new', 'shell', '-p', 'sh');
  const screen = await openScreen(box);
  box.write(box.home.path('config.json'), '{');
  screen.press('Enter');
  await screen.sees('Ctrl-Q detaches');
  screen.terminal.type('echo ty""ped');
  await screen.sees('typed');
  expect(screen.text()).not.toContain('held');
  screen.terminal.type('exit');
  await screen.sees('the agent has ended');
});

test("a paused instance's count follows the person's commits on its branch", async () => {
  const box = testBox({ plan: null });
  await box.expectExit(0, 'new', 'side', '-p', 'sh');
  await box.expectExit(0, 'instance', 'pause', 'side');
  box.git('switch', '-q', 'klique/side');
  box.write('mine.txt', 'one\ntwo\n');
  box.commitAll('Mine');
  await (await openScreen(box)).sees(/side +\+2 -0 paused/);
});
