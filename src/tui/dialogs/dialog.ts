import { decodeKittyPrintable, type KeyId, matchesKey } from '../pi.ts';
import type { Size } from '../tabs/tab.ts';
import { accent, dim } from '../theme.ts';

/** A box in the middle of the screen that has the keyboard until it closes. */
export interface Dialog {
  title: string;
  /** The most columns that it wants. */
  width: number;
  /** An editor has the keyboard, and Alt keys are its own. */
  readonly isTyping?: boolean;
  /** It returns no more lines than `height`. */
  render(size: Size): { lines: string[]; corner?: string };
  /** The keys for the footer. */
  hints(): Hint[];
  handleInput(data: string): void;
  scroll?(by: number): void;
  /** Cells count from the dialog's first line and column. */
  click?(x: number, y: number): void;
  /** It is called when the snapshot has changed. */
  refresh?(): void;
}

export interface Controls {
  /** Closes this dialog only, however late it is called. */
  close(): void;
  redraw(): void;
  /** Shows a failure in the footer if the dialog has been closed meanwhile. */
  fail(text: string): void;
}

export type Hint = [key: string, does: string];

export function renderHint([key, does]: Hint): string {
  return `${accent(key)} ${dim(does)}`;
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
  return isKey(data, 'pageUp') ? -pageLines : 0;
}
