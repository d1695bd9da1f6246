import { createInterface, emitKeypressEvents, type Interface, type Key } from 'node:readline';
import { PassThrough, Writable } from 'node:stream';
import { printable } from '../../../text/printable.ts';
import { widthOf } from '../../../text/width.ts';
import { duration } from '../../../text/words.ts';

const COLOURS = { plain: 0, bold: 1, dim: 2, warning: 33, accent: 36 };
export type Style = keyof typeof COLOURS;

/** Stands for a line break in the draft, which readline would take for Enter. Unicode keeps it for such private use. */
const BREAK = '\ufdd0';
const CLEAR_LINE = '\r\x1b[K';
const BRACKETED_PASTE = '\x1b[?2004';
/** A key that was meant for what the pane showed before must not answer a new request. */
const SETTLE_MS = 500;

interface Listener {
  onMessage(text: string): void;
  onInterrupt(): void;
  onLeave(): void;
}

/** The pane: what has been printed, and under it one line to type in. Without a terminal it only prints. */
export class Terminal {
  /** It keeps the draft and edits it. Drawing is left to `lastLine`. */
  private readonly editor: Interface | null = null;
  private pasted: string[] | null = null;
  private activity: { text: string; sinceMs: number } | null = null;
  private menu: { size: number; draft: string | null; pick(index: number): void } | null = null;

  constructor(private readonly listener: Listener) {
    if (!process.stdin.isTTY || !process.stdout.isTTY) return;
    const output = new Writable({ write: (_, __, done) => done() });
    this.editor = createInterface({ input: new PassThrough(), output, terminal: true, historySize: 0 });
    emitKeypressEvents(process.stdin);
    process.stdin.setRawMode(true).on('keypress', (text: string | undefined, key: Key) => this.press(text, key));
    process.stdout.on('resize', () => this.draw()).write(`${BRACKETED_PASTE}h`);
    process.on('exit', () => process.stdout.write(`${CLEAR_LINE}${BRACKETED_PASTE}l`));
    // A screen that stays the same counts as an idle agent's.
    setInterval(() => this.activity && !this.menu && this.draw(), 500);
  }

  get columns(): number {
    return process.stdout.columns || 120;
  }

  /** All text goes through here, where control characters are spelt out. */
  print(text: string, style: Style): void {
    if (this.editor) this.draw(`\x1b[${COLOURS[style]}m${printable(text)}\x1b[0m\n`);
    else process.stdout.write(`${printable(text)}\n`);
  }

  /** Says what the agent is at, or with null that it waits for a message. */
  show(text: string | null): void {
    this.activity = text === null ? null : { text, sinceMs: performance.now() };
    this.draw();
  }

  /** Takes a number from 1 to `size` in place of a message, until the function that it returns is called. */
  offer(size: number, pick: (index: number) => void): () => void {
    const menu: typeof this.menu = { size, draft: null, pick };
    this.menu = menu;
    const timer = setTimeout(() => {
      menu.draft = this.takeLine();
      this.draw();
    }, SETTLE_MS);
    return () => {
      clearTimeout(timer);
      this.menu = null;
      if (menu.draft !== null) {
        this.takeLine();
        this.editor?.write(menu.draft);
      }
      this.draw();
    };
  }

  private press(text: string | undefined, key: Key): void {
    const { editor, listener, pasted } = this;
    if (key.name === 'paste-start') this.pasted = [];
    else if (key.name === 'paste-end') {
      editor?.write((pasted ?? []).join('').replace(/\r\n?|\n/g, BREAK));
      this.pasted = null;
    } else if (pasted) return void pasted.push(key.sequence ?? '');
    else if (key.name === 'return' && !key.meta) this.submit();
    else if (key.name === 'return' || key.name === 'enter') editor?.write(BREAK);
    else if (key.name === 'escape' || (key.ctrl && key.name === 'c')) {
      if (this.activity) listener.onInterrupt();
      else if (key.ctrl) this.takeLine();
    } else if (key.ctrl && key.name === 'd' && !editor?.line) {
      if (!this.activity) listener.onLeave();
    } else if (!(key.ctrl && key.name === 'z')) editor?.write(text ?? '', key);
    this.draw();
  }

  private submit(): void {
    const { menu } = this;
    if (menu?.draft === null) return;
    const line = this.takeLine().trim();
    if (!menu) {
      const text = line.replaceAll(BREAK, '\n').trim();
      if (text) this.listener.onMessage(text);
    } else if (/^[1-9]\d*$/.test(line) && Number(line) <= menu.size) menu.pick(Number(line) - 1);
    else if (line) {
      menu.draft += line;
      this.print('That is not one of the numbers. It is kept as your next message.', 'warning');
    }
  }

  private takeLine(): string {
    const line = this.editor?.line ?? '';
    for (const name of ['e', 'u']) this.editor?.write(null, { ctrl: true, name });
    return line;
  }

  private draw(above = ''): void {
    if (this.editor) process.stdout.write(CLEAR_LINE + above + this.lastLine(this.editor));
  }

  /** It never wraps, so that it can be drawn again in place. A long draft shows its part around the cursor. */
  private lastLine({ line, cursor }: Interface): string {
    const { menu, activity } = this;
    const doing = activity ? `(${activity.text}… ${duration(performance.now() - activity.sinceMs)}) ` : '';
    const prompt = menu && menu.draft !== null ? `Type 1-${menu.size} and Enter: ` : `${doing}> `;
    const room = Math.max(1, this.columns - prompt.length - 1);
    const visible = (text: string) => [...printable(text).replaceAll(BREAK, '↵').replaceAll('\t', ' ')];
    const before = visible(line.slice(Math.max(0, cursor - room), cursor));
    const after = visible(line.slice(cursor, cursor + room));
    while (widthOf(before.join('')) > room) before.shift();
    while (widthOf([...before, ...after].join('')) > room) after.pop();
    const column = prompt.length + widthOf(before.join('')) + 1;
    return `\x1b[2m${prompt.slice(0, this.columns - 1)}\x1b[0m${before.join('')}${after.join('')}\x1b[${column}G`;
  }
}
