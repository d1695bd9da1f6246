import { messageOf } from '../../errors.ts';
import { clamp, position } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { decodeKittyPrintable, type KeyId, matchesKey } from '../terminal-library.ts';

/** More lines than any dialog has. */
const WHOLE_TEXT = 1e9;

export interface Controls {
  /** Closes this dialog only, however late it is called. */
  close(): void;
  redraw(): void;
  /** Shows a failure in the footer if the dialog has been closed meanwhile. */
  fail(text: string): void;
  /** Shows a line in the footer until the next key, and so takes no row from the dialog. */
  warn(text: string): void;
}

/** What each key does, in the footer's order. */
export type Hints = Record<string, string>;

/** A box in the middle of the screen that has the keyboard until it closes. */
export abstract class Dialog<Options = unknown> {
  /** The most columns that it wants. */
  readonly width: number = 76;
  /** An editor has the keyboard, and Alt keys are its own. */
  isTyping = false;
  protected top = 0;
  protected pageLines = 0;
  protected error = '';
  protected isSubmitting = false;

  constructor(
    readonly options: Options & { title: string },
    protected readonly controls: Controls,
  ) {}

  /** It returns no more lines than `height`. */
  abstract render(size: Size): { lines: string[]; corner: string };
  abstract hints(): Hints;
  abstract handleInput(data: string): void;
  /** Rows count from the dialog's first line. */
  click?(row: number): void;
  /** It is called when the snapshot has changed. */
  refresh?(): void;

  scroll(by: number): void {
    this.top = Math.max(0, this.top + by);
  }

  /** The lines that are in view, and where they lie in the whole. */
  protected window(lines: readonly string[], height: number) {
    this.pageLines = height;
    this.top = clamp(this.top, 0, lines.length - height);
    return { lines: lines.slice(this.top, this.top + height), corner: position(this.top, height, lines.length) };
  }

  /** Closes the dialog once `send` has succeeded. If it fails, the dialog stays open with the error. */
  protected async submit(send: () => Promise<void>): Promise<void> {
    this.isSubmitting = true;
    try {
      await send();
      this.controls.close();
    } catch (error) {
      this.error = messageOf(error);
      this.controls.fail(this.error);
    }
    this.isSubmitting = false;
    this.controls.redraw();
  }
}

/** A single character is itself, so that `s` and `S` differ. Anything longer is a key's name. */
export function isKey(data: string, ...keys: string[]): boolean {
  return keys.some((key) => (key.length === 1 ? typed(data) === key : matchesKey(data, key as KeyId)));
}

export function isCancel(data: string): boolean {
  return isKey(data, 'escape', 'ctrl+c');
}

/** Escape with another key right behind it arrives as one Alt key. This gives the two keys back. */
export function splitEscape(data: string, keepsAlt: boolean): string[] {
  const [first, second = ''] = data;
  const isPair = data.length === 2 && first === '\x1b' && (second === first || (!keepsAlt && second !== '\x7f'));
  return isPair ? [first, second] : [data];
}

/** The text that a key stands for, if any. */
export function typed(data: string): string | undefined {
  return decodeKittyPrintable(data) ?? (/^\P{Cc}+$/u.test(data) ? data : undefined);
}

/** The lines that a key scrolls a dialog by, or 0. */
export function scrollStep(data: string, pageLines: number): number {
  if (isKey(data, 'down', 'j')) return 1;
  if (isKey(data, 'up', 'k')) return -1;
  if (isKey(data, 'pageDown', 'space')) return pageLines;
  if (isKey(data, 'end', 'G')) return WHOLE_TEXT;
  if (isKey(data, 'home', 'g')) return -WHOLE_TEXT;
  return isKey(data, 'pageUp') ? -pageLines : 0;
}
