import { clamp, position } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { accent, bold, dim, plain } from '../theme.ts';
import { type Dialog, type Hint, isCancel, isKey, scrollStep } from './dialog.ts';

export interface HelpEntry {
  section: string;
  label: string;
  does: string;
  canAct: boolean;
}

export class HelpDialog implements Dialog {
  readonly title = 'Keys';
  readonly width = 76;
  private readonly lines: string[];
  private top = 0;
  private height = 0;

  constructor(
    entries: readonly HelpEntry[],
    private readonly close: () => void,
    private readonly press: (data: string) => void,
  ) {
    const sections = [...new Set(entries.map(({ section }) => section))].flatMap((name) => [
      bold(name),
      ...entries
        .filter(({ section }) => section === name)
        .map(
          ({ label, does, canAct }) => `  ${(canAct ? accent : dim)(label.padEnd(10))} ${(canAct ? plain : dim)(does)}`,
        ),
      '',
    ]);
    this.lines = [...sections, dim('A dim key cannot act now; press it to learn why. Click and wheel work.')];
  }

  render({ height }: Size) {
    this.height = height;
    this.top = clamp(this.top, 0, Math.max(0, this.lines.length - height));
    return {
      lines: this.lines.slice(this.top, this.top + height),
      corner: position(this.top, height, this.lines.length),
    };
  }

  hints(): Hint[] {
    return [
      ['↑↓', 'scroll'],
      ['Esc', 'close'],
    ];
  }

  handleInput(data: string): void {
    this.scroll(scrollStep(data, this.height));
    if (scrollStep(data, 1) !== 0) return;
    this.close();
    if (!isCancel(data) && !isKey(data, 'q', '?', 'enter')) this.press(data);
  }

  scroll(by: number): void {
    this.top += by;
  }
}
