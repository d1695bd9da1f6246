import type { Size } from '../tabs/tab.ts';
import { accent, bold, dim, plain } from '../theme.ts';
import { Dialog, type Hints, isCancel, isKey, scrollStep } from './dialog.ts';

interface HelpOptions {
  entries: { section: string; label: string; does: string; canAct: boolean }[];
  /** Takes a key that closed the help, and that should act as well. */
  press(data: string): void;
}

export class HelpDialog extends Dialog<HelpOptions> {
  render({ height }: Size) {
    const { entries } = this.options;
    const lines = [...new Set(entries.map(({ section }) => section))].flatMap((name) => [
      bold(name),
      ...entries.filter(({ section }) => section === name).map(renderEntry),
      '',
    ]);
    lines.push(dim('A dim key cannot act now; press it to learn why. Click and wheel work.'));
    return this.window(lines, height);
  }

  hints(): Hints {
    return { '↑↓': 'scroll', Esc: 'close' };
  }

  handleInput(data: string): void {
    this.scroll(scrollStep(data, this.pageLines));
    if (scrollStep(data, 1) !== 0) return;
    this.controls.close();
    if (!isCancel(data) && !isKey(data, 'q', '?', 'enter')) this.options.press(data);
  }
}

function renderEntry({ label, does, canAct }: HelpOptions['entries'][number]): string {
  return `  ${(canAct ? accent : dim)(label.padEnd(10))} ${(canAct ? plain : dim)(does)}`;
}
