import { oneLine } from '../../text/printable.ts';
import { widthOf } from '../../text/width.ts';
import { duration } from '../../text/words.ts';
import { cyan, dim } from '../output.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;

/** The last line of a terminal, which says what is happening now. */
export class LiveLine {
  private text = '';
  private latest: () => string | null = () => null;
  private since = 0;
  private timer: NodeJS.Timeout | undefined;

  /** `latest` is asked for each frame. What it gives stands in for the text, whose clock runs on. */
  show(text: string, latest: () => string | null): void {
    if (text !== this.text) this.since = performance.now();
    this.text = text;
    this.latest = latest;
    this.timer ??= setInterval(() => this.draw(), FRAME_MS);
    this.draw();
  }

  hide(): void {
    if (this.timer) process.stdout.write('\r\x1b[K');
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private draw(): void {
    const elapsedMs = performance.now() - this.since;
    const time = ` ${duration(elapsedMs)}`;
    const frame = FRAMES[Math.floor(elapsedMs / FRAME_MS) % FRAMES.length] ?? '';
    // A line that wraps could not be erased.
    const text = fit(oneLine(this.latest() ?? this.text), (process.stdout.columns || 80) - time.length - 3);
    process.stdout.write(`\r${cyan(frame)} ${text}${dim(time)}\x1b[K`);
  }
}

function fit(text: string, columns: number): string {
  if (widthOf(text) <= columns) return text;
  const characters = [...text].slice(0, columns);
  while (characters.length > 0 && widthOf(characters.join('')) >= columns) characters.pop();
  return `${characters.join('')}…`;
}
