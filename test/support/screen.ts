import { widthOf } from '../../src/text/width.ts';
import { until } from './until.ts';

/** A command that opens the screen and leaves its process id in the box, as `pid`. */
export const RECORDED = `sh -c 'echo $$ > "$BOX/pid"; exec klique'`;

/** Opens klique's screen in a terminal of the box, and waits for its first frame. */
export async function openScreen(box, { command = 'klique', first = '? help', width = 120, height = 40 } = {}) {
  const terminal = box.terminal(command, { width, height });
  const screen = new Screen(terminal);
  await screen.sees(first);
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

  sees(wanted, options) {
    return until(
      `${wanted} on the screen`,
      () => has(this.text(options), wanted),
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

  /** The list's rows, with runs of spaces as one. */
  rows() {
    const lines = this.text().split('\n╰')[0].split('\n');
    return lines.flatMap((line) => /^│ (.*?) *│/.exec(line)?.[1].trim().replace(/ +/g, ' ') || []);
  }

  lists(...wanted) {
    return until(
      `the rows ${wanted.join(' | ')}`,
      () => this.rows().join('\n') === wanted.join('\n'),
      () => this.text(),
    );
  }

  /** Waits until the highlighted row of the list has this text. */
  selects(wanted) {
    const highlighted = () =>
      this.text({ colours: true })
        .split('\n')
        .map((line) => line.split('│')[1] ?? '')
        .find((cell) => cell.includes('7m') && /\[(\d+;)*7m/.test(cell));
    return until(
      `${wanted} to be selected`,
      () => highlighted()?.includes(wanted),
      () => this.text(),
    );
  }

  /** One of tmux's formats, such as #{alternate_on}. */
  ask(format) {
    return this.terminal.tmux('display', '-p', '-t', this.terminal.target, format).trim();
  }

  resize(width, height) {
    this.terminal.tmux('resize-window', '-t', this.terminal.target, '-x', String(width), '-y', String(height));
  }

  /** The first cell of a text, counted from 1 as the mouse does. */
  find(text) {
    const lines = this.text().split('\n');
    const row = lines.findIndex((line) => line.includes(text));
    if (row < 0) throw new Error(`${text} is not on the screen:\n${lines.join('\n')}`);
    return { x: widthOf(lines[row].slice(0, lines[row].indexOf(text))) + 1, y: row + 1 };
  }

  click({ x, y }) {
    this.write(`\x1b[<0;${x};${y}M\x1b[<0;${x};${y}m`);
  }

  wheel(direction, { x, y }) {
    this.write(`\x1b[<${direction === 'up' ? 64 : 65};${x};${y}M`);
  }

  paste(text) {
    this.write(`\x1b[200~${text}\x1b[201~`);
  }

  /** Opens the one question as soon as there is one, and waits for its evidence. */
  async opensQuestion(...evidence) {
    await this.sees('1 question · o');
    this.press('o');
    await this.sees('Esc later');
    for (const wanted of evidence)
      await until(
        `${wanted} in the dialog`,
        () => has(this.question(), wanted),
        () => this.text(),
      );
  }

  /** The text in the question's box, without what shows behind it. */
  question() {
    const lines = this.text().split('\n');
    const top = lines.findIndex((line) => line.includes('╭─ Question'));
    const left = lines[top]?.indexOf('╭─ Question');
    const bottom = lines.findIndex((line, row) => row > top && line[left] === '╰');
    return lines
      .slice(top, bottom)
      .map((line) => line.slice(left))
      .join('\n');
  }

  /** Presses the keys that answer the open dialog, and waits until it has closed. */
  async answers(...keys) {
    const [title] = /─ Question q\d+ /.exec(this.text());
    this.press(...keys);
    await this.seesNo(title);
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
