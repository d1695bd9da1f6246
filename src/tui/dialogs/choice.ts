import { clamp, fitPlain, wrap } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { visibleWidth } from '../terminal-library.ts';
import { accent, dim, plain, selected } from '../theme.ts';
import { Dialog, type Hints, isCancel, isKey, scrollStep } from './dialog.ts';

interface Choice {
  label: string;
  detail?: string;
  key?: string;
  pick(): unknown;
}

export interface ChoiceOptions {
  title: string;
  text?: string;
  choices: Choice[];
  /** The choice that is selected at first. With none, Enter does nothing until the person has moved to a choice. */
  initial?: number;
}

/** A text, and under it a list to pick from. With no choices it is a message. */
export class ChoiceDialog extends Dialog<ChoiceOptions> {
  private index = this.options.initial ?? -1;
  private linesAbove = 0;

  render({ width, height }: Size) {
    const { text, choices } = this.options;
    const lead = text ? [...wrap(text, width), ...(choices.length > 0 ? [''] : [])] : [];
    const widest = choices.reduce((most, { label }) => Math.max(most, visibleWidth(plain(label))), 0);
    const labelWidth = Math.min(widest, width - 14);
    const rows = choices.map(({ label, detail = '', key }, index) => {
      const [mark, name] = [key ? `${key}  ` : '', `${fitPlain(label, labelWidth)}  `];
      return index === this.index
        ? selected(fitPlain(mark + name + detail, width))
        : accent(mark) + plain(name) + dim(detail);
    });
    const lines = [...lead, ...rows];
    const line = lead.length + this.index;
    // The selected choice stays in view. Until there is one, the end of the list does.
    if (choices.length > 0) this.top = this.index < 0 ? lines.length : clamp(this.top, line - height + 1, line);
    this.linesAbove = lead.length;
    return this.window(lines, height);
  }

  hints(): Hints {
    const hasChoices = this.options.choices.length > 0;
    return hasChoices ? { '↑↓': 'move', Enter: 'choose', Esc: 'cancel' } : { '↑↓': 'scroll', Esc: 'close' };
  }

  handleInput(data: string): void {
    const { choices } = this.options;
    const byKey = choices.find(({ key }) => key && isKey(data, key));
    if (byKey) this.pick(byKey);
    else if (isCancel(data) || isKey(data, 'q') || (choices.length === 0 && isKey(data, 'enter')))
      this.controls.close();
    else if (isKey(data, 'enter')) this.pick(choices[this.index]);
    else this.scroll(scrollStep(data, this.pageLines));
  }

  override scroll(by: number): void {
    const { choices } = this.options;
    if (choices.length === 0) super.scroll(by);
    else if (by !== 0) this.index = clamp(this.index + by, 0, choices.length - 1);
  }

  override click(row: number): void {
    this.pick(this.options.choices[this.top + row - this.linesAbove]);
  }

  private pick(choice: Choice | undefined): void {
    if (!choice) return;
    this.controls.close();
    choice.pick();
  }
}
