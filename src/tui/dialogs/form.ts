import { messageOf } from '../../errors.ts';
import { clamp, position, wrap } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { accent, bad, dim, waiting } from '../theme.ts';
import { type Controls, type Dialog, type Hint, isCancel, isKey, scrollStep } from './dialog.ts';
import type { Field } from './fields.ts';

export interface FormOptions extends Controls {
  title: string;
  /** What will happen, under the fields. */
  text?: string;
  fields: Field[];
  /** Enter goes on to the first of these that is empty. */
  required?: Field[];
  verb: string;
  /** When it fails, the form stays open with the error and all that was typed. */
  submit(): Promise<void>;
}

export class FormDialog implements Dialog {
  readonly title: string;
  readonly width = 76;
  readonly isTyping = true;
  private index = 0;
  private top = 0;
  private shown = 0;
  private error = '';
  private isSubmitting = false;

  constructor(private readonly options: FormOptions) {
    this.title = options.title;
  }

  render({ width, height }: Size) {
    const { fields, text } = this.options;
    const labelWidth = fields.reduce((widest, { label }) => Math.max(widest, (label && label.length + 2) || 0), 0);
    const lines = fields.flatMap((field, index) => {
      const isFocused = index === this.index && !this.isSubmitting;
      const label = (isFocused ? accent : dim)(field.label.padEnd(labelWidth));
      const own = field.render(width - labelWidth, isFocused);
      return own.map((line, row) => (row === (field.labelRow ?? 0) ? label : ' '.repeat(labelWidth)) + line);
    });
    const notice = this.error
      ? wrap(this.error, width, bad)
      : wrap(this.isSubmitting ? 'Working…' : (text ?? ''), width, dim);
    // The fields stay in view. What will happen may be a long list of commands, and scrolls under them.
    this.shown = Math.max(1, height - lines.length - 1);
    this.top = clamp(this.top, 0, Math.max(0, notice.length - this.shown));
    const more = notice.length > this.shown ? waiting('PgDn for more ') : '';
    return {
      lines: [...lines, ...(notice.join('') ? ['', ...notice.slice(this.top, this.top + this.shown)] : [])],
      corner: more + position(this.top, this.shown, notice.length),
    };
  }

  hints(): Hint[] {
    const { fields, verb } = this.options;
    const own = fields[this.index]?.hint;
    return [
      ['Enter', verb],
      ...(fields.length > 1 ? [['Tab', 'next field'] satisfies Hint] : []),
      ...(own ? [own] : []),
      ['Esc', 'cancel'],
    ];
  }

  handleInput(data: string): void {
    const { fields, close } = this.options;
    if (isCancel(data)) close();
    else if (this.isSubmitting) return;
    else if (isKey(data, 'pageUp', 'pageDown')) this.scroll(scrollStep(data, this.shown));
    else if (isKey(data, 'tab', 'shift+tab'))
      this.index = (this.index + (isKey(data, 'tab') ? 1 : fields.length - 1)) % fields.length;
    else if (fields[this.index]?.handleInput(data)) void this.submit();
  }

  scroll(by: number): void {
    this.top += by;
  }

  private async submit(): Promise<void> {
    const { fields, required = [], submit, close, redraw, fail } = this.options;
    const empty = required.find(({ value }) => !value);
    if (empty) {
      this.error = empty === fields[this.index] ? 'This cannot be empty.' : '';
      this.index = fields.indexOf(empty);
      return;
    }
    [this.isSubmitting, this.error] = [true, ''];
    try {
      await submit();
      close();
    } catch (error) {
      this.error = messageOf(error);
      fail(this.error);
    }
    this.isSubmitting = false;
    redraw();
  }
}
