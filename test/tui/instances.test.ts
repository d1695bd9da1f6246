import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { openScreen } from '../support/screen.ts';

const CHAT =
  'echo "$(basename "$0") begins with <$1>"; while read -r line; do echo "$line" >> notes.txt; echo "heard $line"; done';

function chatBox(config = {}) {
  const box = testBox({ plan: null, config: { default_program: 'chat', ...config } });
  for (const name of ['chat', 'other']) box.program(name, CHAT);
  return box;
}

test('an instance is created, prompted, pushed, paused, resumed and killed by keys', async () => {
  const box = chatBox({ pr_command: 'echo "https://example.com/pull/7"' });
  box.git('init', '-q', '--bare', '../remote.git');
  box.git('remote', 'add', 'origin', `${box.root}/remote.git`);
  const screen = await openScreen(box);
  screen.write('n\r');
  await screen.sees('This cannot be empty.');
  screen.write('Tidy up\r');
  await screen.sees('chat begins with <>');
  await screen.sees(/Tidy up +(running|ready)/);
  screen.write('mhello there\r');
  await screen.sees('heard hello there');
  await screen.sees(/Tidy up +\+1 -0 ready/);

  // The message follows s at once, and none of its letters may act on the list.
  screen.write('sDocs: quick notes');
  await screen.sees('klique/tidy-up to origin');
  screen.press('Enter');
  await screen.sees('Committed and pushed');
  await screen.seesNo('pushing…');
  expect(box.git('-C', '../remote.git', 'log', '-1', '--format=%s', 'klique/tidy-up')).toBe('Docs: quick notes');
  screen.write('P\r');
  await screen.sees('Opened https://example.com/pull/7');
  await screen.seesNo('opening a PR…');

  screen.press('c');
  await screen.sees(/‖ Tidy up .*paused/);
  box.git('switch', '-q', 'klique/tidy-up');
  screen.press('r');
  await screen.sees('checked out');
  box.git('switch', '-q', 'main');
  await screen.seesNo('resuming…');
  screen.write('\x1br');
  await screen.sees('Resumed "Tidy up".');
  await screen.seesNo('resuming…');
  screen.press('D', 'Enter');
  await screen.sees('Its work is saved first');
  screen.press('y');
  await screen.sees('No plan and no instance.');
  expect((await box.status()).instances).toEqual([]);
});

test('N takes a prompt, a profile and a base, all typed in one burst, and a refusal keeps the form', async () => {
  const box = chatBox({ profiles: { second: { program: 'other' } } });
  box.git('switch', '-qc', 'develop');
  box.write('dev.txt', 'dev\n');
  box.commitAll('Develop');
  box.git('switch', '-q', 'main');
  const screen = await openScreen(box);
  screen.press('N');
  await screen.sees('Prompt');
  expect(screen.text({ colours: true }).match(/\[(\d;)*7m/g)).toHaveLength(1);
  screen.write('\x03NFix it\rLook closely\tsecond\tdev\r');
  await screen.sees('other begins with <Look closely>');
  expect(box.commits('klique/fix-it')).toEqual(['Develop']);

  screen.write('nFix it\r');
  await screen.sees('There is an instance "Fix it" already.');
  await screen.sees(/Title +Fix it/);
  // Closed before the refusal comes, the form can no longer show it.
  screen.write('\r\x03');
  await screen.sees(/\n There is an instance "Fix it" already/);
});

test('the form shows every command that a new instance would run, however long and however many', async () => {
  const setup = Array.from({ length: 30 }, (_, index) => `echo step ${index + 1}`);
  const box = chatBox({ setup, default_program: `chat ${'--flag '.repeat(15)}--the-last-one` });
  const screen = await openScreen(box, { width: 80, height: 24 });
  screen.press('n');
  await screen.sees('--the-last-one');
  await screen.sees('PgDn for more');
  screen.press('PageDown', 'PageDown');
  await screen.sees('echo step 30');
});

test('o goes to an instance that needs the person, and one that exits shows its last words', async () => {
  const box = chatBox();
  box.program('asker', 'printf "Go on? [y/N] "; await go; echo; echo farewell');
  await box.expectExit(0, 'new', 'quiet');
  await box.expectExit(0, 'new', 'curious', '-p', 'asker');
  const screen = await openScreen(box);
  await screen.sees(/\? curious +needs you/);
  screen.press('o');
  await screen.selects('curious');
  screen.press('m');
  await screen.sees('The agent shows a dialog');
  box.mark('go');
  await screen.sees(/× curious +exited/);
  await screen.sees(/farewell.*Press r to resume it/s);
  screen.press('z');
  await screen.sees(/^│ farewell/m);
});

test.each([
  ['Ctrl-Q', 'C-q', {}],
  ['F12', 'F12', { detach_key: 'F12' }],
])('Enter attaches from inside another tmux, and %s comes back', async (label, key, config) => {
  const box = chatBox(config);
  await box.expectExit(0, 'new', 'talk');
  const screen = await openScreen(box);
  await screen.sees('chat begins');
  // What follows Enter is meant for the agent, and must not open a form or quit.
  screen.write('\rnq');
  await screen.sees(`${label} detaches`);
  expect(box.tmux('display', '-p', '-t', 'adhoc-', '#{window_width}')).toBe('120');
  screen.write('by hand\r');
  await screen.sees('heard by hand');
  screen.press(key);
  await screen.sees('? help');
  await screen.sees('heard by hand');
  screen.press('q');
  await screen.sees('[exit 0]');
  expect(screen.text()).toBe('Everything keeps running. Come back with klique.\n[exit 0]');
});

test('attaching to a task at its gate brings the implementer back, and the question returns afterwards', async () => {
  const box = testBox({ config: { reviews: [] }, agent: { 'implementer 1 2': 'echo back again; hang' } });
  await box.question();
  await box.answer('yes');
  const screen = await openScreen(box);
  await screen.sees('1 question · o');
  screen.press('Enter');
  await screen.sees('Ctrl-Q detaches');
  await screen.sees('back again');
  await box.until('the visit to be seen', async () => (await box.tasks())[0].held);
  screen.press('C-q');
  await screen.opensQuestion('approved');
});
