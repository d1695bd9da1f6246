import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

const TITLE = 'Warn when a deprecated option is used in a command';

test('at 80×24 a title is whole, yes waits for the commands, and the gate starts with the change', async () => {
  const box = testBox({
    plan: plan(task(1, { title: TITLE }), ...[2, 3, 4, 5, 6].map((id) => task(id))),
    config: { reviews: [] },
    agent: { implementer: `work; touch stray.txt; report complete --summary "${'It does a lot. '.repeat(60)}"` },
  });
  const screen = await openScreen(box, { width: 80, height: 24 });
  await screen.selects(`T1: ${TITLE}`);
  screen.click(screen.find('3 Task'));
  await screen.sees('· test -f task-1.txt');

  screen.press('R');
  await screen.sees('not shown yet: PgDn before "yes"');
  expect(screen.text()).not.toContain('test -f task-6.txt');
  screen.press('y');
  await screen.sees('test -f task-6.txt');
  await screen.sees('Not answered');
  expect((await box.status()).questions).toMatchObject([{ kind: 'start' }]);
  await screen.answers('y');

  await screen.opensQuestion(/does not list stray.txt[\s\S]*Built: It does a lot[\s\S]*\+task 1, attempt 1/);
  screen.press('Escape');
  screen.resize(160, 45);
  await screen.sees(new RegExp(`T1: ${TITLE} .*││`));
});

test("an instance is not created until the repository's commands have been on the screen", async () => {
  const setup = Array.from({ length: 25 }, (_, index) => `echo step ${index + 1}`);
  const box = testBox({ plan: null, files: { '.klique/config.json': JSON.stringify({ setup }) } });
  box.program('agent', 'hang');
  const screen = await openScreen(box, { width: 80, height: 24 });
  screen.write('nside job');
  await screen.sees('not shown yet: PgDn before Enter');
  screen.press('Enter');
  await screen.sees('echo step 25');
  await screen.sees('Nothing is done yet');
  expect((await box.status()).instances).toEqual([]);
  screen.press('Enter');
  await screen.selects('side job');
});
