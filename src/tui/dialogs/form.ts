import { wrap } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { accent, bad, dim, waiting } from '../theme.ts';
import { Dialog, type Hints, isCancel, isKey, scrollStep } from './dialog.ts';
import type { Field } from './fields.ts';

export interface FormOptions {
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

export class FormDialog extends Dialog<FormOptions> {
  override isTyping = true;
  private index = 0;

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
    const shown = this.window(notice, Math.max(1, height - lines.length - 1));
    const more = notice.length > this.pageLines ? waiting('PgDn for more ') : '';
    return { lines: notice.join('') ? [...lines, '', ...shown.lines] : lines, corner: more + shown.corner };
  }

  hints(): Hints {
    const { fields, verb } = this.options;
    const tab = fields.length > 1 && { Tab: 'next field' };
    return { Enter: verb, ...tab, ...fields[this.index]?.hints, Esc: 'cancel' };
  }

  handleInput(data: string): void {
    const { fields } = this.options;
    if (isCancel(data)) this.controls.close();
    else if (this.isSubmitting) return;
    else if (isKey(data, 'pageUp', 'pageDown')) this.scroll(scrollStep(data, this.pageLines));
    else if (isKey(data, 'tab', 'shift+tab'))
      this.index = (this.index + (isKey(data, 'tab') ? 1 : fields.length - 1)) % fields.length;
    else if (fields[this.index]?.handleInput(data)) this.finish();
  }

  private finish(): void {
    const { fields, required = [], submit } = this.options;
    const empty = required.find(({ value }) => !value);
    this.error = empty && empty === fields[this.index] ? 'This cannot be empty.' : '';
    if (empty) this.index = fields.indexOf(empty);
    else void this.submit(submit);
  }
}
