import { until } from './until.ts';

/** Opens klique's screen in a terminal of the sandbox, and waits for its first frame. */
export async function openScreen(box, { command = 'klique', width = 120, height = 40 } = {}) {
  const terminal = box.terminal(command, { width, height });
  const screen = new Screen(terminal);
  await screen.sees('? help');
  return screen;
}

/** Drives the screen by what it shows. */
class Screen {
  constructor(terminal) {
    this.terminal = terminal;
  }

  /** The visible lines. With `colours`, they keep their escape sequences. */
  text({ colours = false } = {}) {
    return this.terminal.tmux('capture-pane', colours ? '-pe' : '-p', '-t', this.terminal.target).trimEnd();
  }

  sees(wanted) {
    return until(
      `${wanted} on the screen`,
      () => has(this.text(), wanted),
      () => this.text(),
    );
  }

  seesNo(unwanted) {
    return until(
      `${unwanted} to leave the screen`,
      () => !has(this.text(), unwanted),
      () => this.text(),
    );
  }

  /** Keys by tmux's names: Enter, Down, C-q, j. */
  press(...keys) {
    for (const key of keys) this.terminal.press(key);
  }

  write(text) {
    this.terminal.tmux('send-keys', '-t', this.terminal.target, '-l', '--', text);
  }
}

function has(text, wanted) {
  return typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text);
}
