import { expect, test } from 'vitest';
import { widthOf } from '../../src/text/width.ts';
import { testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import { openScreen, RECORDED } from '../support/screen.ts';

const MODES = '#{alternate_on} #{mouse_any_flag} #{mouse_sgr_flag} #{cursor_flag} #{wrap_flag}';
const [TAKEN, RESTORED] = ['1 1 1 0 0', '0 0 0 1 1'];

/** Waits until every line between the header and the footer ends with a border in the last column. */
function linesUp(box, screen, width, height) {
  return box.until(`borders at ${width}×${height}`, () => {
    const body = screen.text().split('\n').slice(1, -1);
    return body.length === height - 2 && body.every((line) => widthOf(line) === width && /[│╮╯]$/.test(line));
  });
}

test('borders line up around CJK titles at every size, and escape codes stay text', async () => {
  const box = testBox({
    plan: plan(
      '## Phase 1: 基礎をつくる',
      task(1, { title: '設定ファイルを読み込んで検証する、とても長い題名のタスクをここに書きます' }),
      task(2, { title: 'a\x1b]2;owned\x07\x1b[2Jb' }),
    ),
  });
  const screen = await openScreen(box, { width: 80, height: 24 });
  const title = screen.ask('#{pane_title}');
  await screen.sees('a\\x1b]2;owned');
  screen.press('3');
  await screen.sees('Task 1: 設定');
  await linesUp(box, screen, 80, 24);
  for (const [width, height] of [
    [200, 50],
    [101, 30],
  ]) {
    screen.resize(width, height);
    await linesUp(box, screen, width, height);
  }
  screen.press('N');
  screen.paste('漢字\x1b]2;owned\x07\rnext');
  await screen.sees('漢字\\x1b]2;owned\\x07 next');
  await linesUp(box, screen, 101, 30);
  screen.resize(30, 8);
  await screen.sees('klique needs at least 50×10.');
  screen.resize(80, 24);
  await linesUp(box, screen, 80, 24);
  expect(screen.ask('#{pane_title}')).toBe(title);
});

test("with NO_COLOR nothing has a colour, the agent's screen included, and the selection still shows", async () => {
  const box = testBox({
    agent: { implementer: 'work; printf "\\033[31mred \\033[48;5;27mblue\\033[0m\\n"; await go; complete' },
    config: { reviews: [] },
  });
  const screen = await openScreen(box, { command: 'NO_COLOR=1 klique' });
  const seen = [];
  const look = async (wanted) => {
    await screen.sees(wanted);
    seen.push(screen.text({ colours: true }));
  };
  screen.press('R');
  await look('Run 1 task');
  await screen.answers('y');
  await look('red blue');
  await screen.selects('T1');
  screen.press('2');
  await look('+task 1');
  box.mark('go');
  await screen.opensQuestion();
  screen.press('c');
  await look('Ctrl-J new line');
  const codes = [...seen.join('').matchAll(/\[([\d;:]+)m/g)].flatMap(([, list]) => list.split(';'));
  // tmux writes 39 and 49, the default colours, after each reset.
  expect(new Set(codes.filter((code) => !['0', '39', '49'].includes(code)))).toEqual(new Set(['1', '2', '7']));
});

test.each([
  ['q', 0, (screen) => screen.press('q')],
  ['Ctrl-C', 0, (screen) => screen.press('C-c')],
  ['SIGTERM', 143, (_, pid) => process.kill(pid, 'SIGTERM')],
  ['an uncaught exception', 1, (_, pid) => process.kill(pid, 'SIGUSR2')],
])('the terminal is restored after %s', async (_, code, end) => {
  const box = testBox();
  box.write('../throw.cjs', "process.on('SIGUSR2', () => { throw new Error('out of the blue'); });");
  const command = `stty -g > "$BOX/before"; NODE_OPTIONS="-r $BOX/throw.cjs" ${RECORDED}; code=$?; stty -g > "$BOX/after"; (exit $code)`;
  const screen = await openScreen(box, { command });
  await box.until('the engine', async () => (await box.status()).engine.pid);
  expect(screen.ask(MODES)).toBe(TAKEN);
  end(screen, Number(box.read('../pid')));
  await screen.sees(`[exit ${code}]`);
  expect(screen.ask(MODES)).toBe(RESTORED);
  expect(box.read('../after')).toBe(box.read('../before'));
  expect(screen.text().includes('out of the blue')).toBe(code === 1);
});

test('under a shell, Ctrl-Z and SIGTSTP give the terminal back until fg, and SIGKILL for good', async () => {
  const box = testBox();
  box.write('../bashrc', `PS1='$ '; modes() { stty -g > "$BOX/$1"; }`);
  box.write('../bin/recorded', `#!/bin/sh\nexec ${RECORDED}\n`);
  const command = `tmux send-keys 'modes before; recorded' Enter; bash --rcfile "$BOX/bashrc" -i`;
  const screen = await openScreen(box, { command });
  const pid = Number(box.read('../pid'));
  const reaches = (modes) => box.until(`the modes ${modes}`, () => screen.ask(MODES) === modes);
  screen.write('nhalf typed');
  await screen.sees('half typed');
  for (const [round, stop] of [() => screen.press('C-z'), () => process.kill(pid, 'SIGTSTP')].entries()) {
    stop();
    await screen.sees(new RegExp(`(Stopped[^]*){${round + 1}}`));
    await reaches(RESTORED);
    screen.write('fg\r');
    await screen.sees('half typed');
    await reaches(TAKEN);
    // Once this shows, the terminal's answers to the screen's queries have been read, and cannot reach the shell.
    screen.write(String(round));
    await screen.sees(`half typed${'01'.slice(0, round + 1)}`);
  }
  process.kill(pid, 'SIGKILL');
  await reaches(RESTORED);
  // The shell's own "Killed" may go with the alternate screen, so it is asked for the status.
  screen.write('status=$?; modes after; echo "ended with $status"\r');
  await screen.sees('ended with 137');
  expect(box.read('../after')).toBe(box.read('../before'));
});

test('SIGTERM while attached takes the tmux client along, and leaves the agent running', async () => {
  const box = testBox({ plan: null });
  await box.expectExit(0, 'new', 'talk', '-p', 'cat');
  const screen = await openScreen(box, { command: RECORDED });
  screen.press('Enter');
  await screen.sees('Ctrl-Q detaches');
  process.kill(Number(box.read('../pid')), 'SIGTERM');
  await box.until('the terminal to be given back', () => screen.ask(MODES) === RESTORED);
  expect(box.tmux('list-panes', '-a', '-F', '#{session_attached} #{pane_dead}')).toBe('0 0');
});
