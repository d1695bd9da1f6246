import { clamp, fitPlain, position, wrap } from '../frame.ts';
import { visibleWidth } from '../pi.ts';
import type { Size } from '../tabs/tab.ts';
import { accent, dim, plain, selected } from '../theme.ts';
import { type Dialog, type Hint, isCancel, isKey, scrollStep } from './dialog.ts';

export interface Choice {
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
  close(): void;
}

/** A text, and under it a list to pick from. With no choices it is a message. */
export class ChoiceDialog implements Dialog {
  readonly title: string;
  readonly width = 76;
  private index: number;
  private top = 0;
  private firstChoice = 0;
  private height = 0;

  constructor(private readonly options: ChoiceOptions) {
    this.title = options.title;
    this.index = options.initial ?? -1;
  }

  render({ width, height }: Size) {
    const { text, choices } = this.options;
    const lead = text ? [...wrap(text, width), ...(choices.length > 0 ? [''] : [])] : [];
    const labelWidth = Math.min(
      width - 14,
      choices.reduce((widest, { label }) => Math.max(widest, visibleWidth(plain(label))), 0),
    );
    const rows = choices.map(({ label, detail = '', key }, index) => {
      const [mark, name] = [key ? `${key}  ` : '', `${fitPlain(label, labelWidth)}  `];
      return index === this.index
        ? selected(fitPlain(mark + name + detail, width))
        : accent(mark) + plain(name) + dim(detail);
    });
    const lines = [...lead, ...rows];
    const line = lead.length + Math.max(0, this.index);
    this.top = clamp(
      choices.length > 0 ? clamp(this.top, line - height + 1, line) : this.top,
      0,
      Math.max(0, lines.length - height),
    );
    if (choices.length > 0 && this.index < 0) this.top = Math.max(0, lines.length - height);
    this.firstChoice = lead.length - this.top;
    this.height = height;
    return { lines: lines.slice(this.top, this.top + height), corner: position(this.top, height, lines.length) };
  }

  hints(): Hint[] {
    return this.options.choices.length > 0
      ? [
          ['↑↓', 'move'],
          ['Enter', 'choose'],
          ['Esc', 'cancel'],
        ]
      : [
          ['↑↓', 'scroll'],
          ['Esc', 'close'],
        ];
  }

  handleInput(data: string): void {
    const { choices, close } = this.options;
    const byKey = choices.find(({ key }) => key && isKey(data, key));
    if (byKey) this.pick(byKey);
    else if (isCancel(data) || isKey(data, 'q') || (choices.length === 0 && isKey(data, 'enter'))) close();
    else if (isKey(data, 'enter')) this.pick(choices[this.index]);
    else this.scroll(scrollStep(data, this.height));
  }

  scroll(by: number): void {
    const { choices } = this.options;
    if (choices.length === 0) this.top += by;
    else if (by !== 0) this.index = clamp(this.index + by, 0, choices.length - 1);
  }

  click(_: number, y: number): void {
    this.pick(this.options.choices[y - this.firstChoice]);
  }

  private pick(choice: Choice | undefined): void {
    if (!choice) return;
    this.options.close();
    choice.pick();
  }
}
