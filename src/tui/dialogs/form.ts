import type { Consent } from '../../client/views/index.ts';
import { wrap } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { accent, bad, dim, waiting } from '../theme.ts';
import { Dialog, type Hints, isCancel, isKey, scrollStep } from './dialog.ts';
import type { Field } from './fields.ts';
import { RequiredReading } from './required-reading.ts';

export interface FormOptions {
  title: string;
  /** What will happen, under the fields. */
  text?: string;
  /** Commands, under the text. Where the form is the consent to them, it is not submitted until they have been shown. */
  consent?(): Consent | undefined;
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
  private readonly reading = new RequiredReading();

  render({ width, height }: Size) {
    const { fields } = this.options;
    const labelWidth = fields.reduce((widest, { label }) => Math.max(widest, (label && label.length + 2) || 0), 0);
    const lines = fields.flatMap((field, index) => {
      const isFocused = index === this.index && !this.isSubmitting;
      const label = (isFocused ? accent : dim)(field.label.padEnd(labelWidth));
      const own = field.render(width - labelWidth, isFocused);
      return own.map((line, row) => (row === (field.labelRow ?? 0) ? label : ' '.repeat(labelWidth)) + line);
    });
    if (this.isSubmitting) return { lines: [...lines, '', dim('Working…')], corner: '' };
    const mustBeRead = this.takeText();
    const error = this.error ? wrap(this.error, width, bad) : [];
    const notice = [...error, ...this.reading.layOut(width, (line) => wrap(line, width, dim))];
    if (notice.length === 0) return { lines, corner: '' };
    // The fields stay in view, as far as they leave a row. A long list of commands scrolls under them.
    const above = [...lines, ''].slice(0, height - 1);
    const shown = this.window(notice, height - above.length);
    this.reading.noteShown(this.top - error.length, shown.lines.length);
    const isUnread = mustBeRead && !this.reading.isDone;
    const more = isUnread
      ? `${this.reading.hint(this.top - error.length)} before Enter `
      : notice.length > this.pageLines
        ? 'PgDn for more '
        : '';
    return { lines: [...above, ...shown.lines], corner: waiting(more) + shown.corner };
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
    if (empty) [this.index, this.top] = [fields.indexOf(empty), 0];
    else if (this.takeText() && !this.reading.isDone) {
      this.top = this.reading.firstUnseenRow;
      this.controls.warn('Nothing is done yet: you had not been shown this. Read it, then press Enter.');
    } else {
      this.top = 0;
      void this.submit(submit);
    }
  }

  /** The commands may follow a field's value. Returns whether they have to be read. */
  private takeText(): boolean {
    const { text, consent } = this.options;
    const { commands = [], isNeeded = false } = consent?.() ?? {};
    this.reading.require([text, ...commands].filter(Boolean).join('\n'));
    return isNeeded;
  }
}
