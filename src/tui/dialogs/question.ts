import { choicesOf, type QuestionView } from '../../client/views/index.ts';
import { messageOf } from '../../errors.ts';
import { count } from '../../text/words.ts';
import { clamp, fitPlain, position, wrap } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { accent, bad, bold, dim, plain, selected, waiting } from '../theme.ts';
import { type Controls, type Dialog, type Hint, isCancel, isKey, scrollStep } from './dialog.ts';
import type { Field } from './fields.ts';

type KeyedChoice = ReturnType<typeof choicesOf>[number] & { key: string };

const NAME_WIDTH = 'continue  '.length;
// The dialog shows the change, and attaches, itself.
const COMMAND_LINE_ADVICE = /\n+(?:See the change with: klique diff|Run "klique attach) .*$/;

/** Evidence that goes under the question's own text. */
export type Exhibit = (width: number) => string[];

export interface QuestionOptions extends Controls {
  question: QuestionView;
  exhibit: Promise<Exhibit>;
  /** The note outlives the dialog, so that closing it loses no words. */
  note: Field;
  isOpen(): boolean;
  answer(choice: string, text: string | null): Promise<void>;
}

/** A question with its evidence above and its choices below. None is chosen beforehand, so Enter alone answers nothing. */
export class QuestionDialog implements Dialog {
  readonly title: string;
  readonly width = 110;
  private readonly choices: KeyedChoice[] = [];
  private exhibit: Exhibit = () => [];
  private evidence: { width: number; lines: string[] } | null = null;
  private index = -1;
  isTyping = false;
  private isSending = false;
  private error = '';
  private top = 0;
  private shown = 0;

  constructor(private readonly options: QuestionOptions) {
    const { question, exhibit, redraw } = options;
    this.title = `Question ${question.id}`;
    for (const choice of choicesOf(question)) {
      // Otherwise s would skip a task in one question and stop the run in the next.
      const letters = choice.name === 'stop' ? 'x' : choice.name;
      const key = [...letters].find((letter) => !this.choices.some((other) => other.key === letter)) ?? '';
      this.choices.push({ ...choice, key });
    }
    void exhibit.then((loaded) => {
      [this.exhibit, this.evidence] = [loaded, null];
      redraw();
    });
  }

  render({ width, height }: Size) {
    const lower = [...this.controls(width), ...(this.error ? wrap(this.error, width, bad) : [])];
    const lines = this.evidenceAt(width);
    this.shown = clamp(height - lower.length - 1, 1, lines.length);
    this.top = clamp(this.top, 0, lines.length - this.shown);
    // What is out of view may be a command that the answer approves.
    const below = lines.length - this.top - this.shown;
    const more = below > 0 ? ` ↓ ${count(below, 'more line')} ` : '';
    const rule = dim('──') + waiting(more) + dim('─'.repeat(Math.max(0, width - 2 - more.length)));
    return {
      lines: [...lines.slice(this.top, this.top + this.shown), rule, ...lower],
      corner: position(this.top, this.shown, lines.length),
    };
  }

  hints(): Hint[] {
    if (this.isTyping)
      return [
        ['Enter', 'send'],
        ['Ctrl-J', 'new line'],
        ['PgUp/PgDn', 'scroll'],
        ['Esc', 'back'],
      ];
    return [
      [this.choices.map(({ key }) => key).join('/'), 'answer'],
      ['↑↓ PgUp/PgDn', 'scroll'],
      ['Tab Enter', 'choose'],
      ['Esc', 'later'],
    ];
  }

  handleInput(data: string): void {
    const choice = this.choices[this.index];
    if (isCancel(data) || (!this.isTyping && isKey(data, 'q'))) {
      if (this.isTyping) this.isTyping = false;
      else this.options.close();
    } else if (this.isSending) {
      return;
    } else if (this.isTyping && choice) {
      if (isKey(data, 'pageUp', 'pageDown')) this.scroll(scrollStep(data, this.shown));
      else if (this.options.note.handleInput(data)) void this.send(choice);
    } else if (isKey(data, 'tab', 'right', 'shift+tab', 'left')) {
      const step = isKey(data, 'tab', 'right') ? 1 : this.choices.length - (this.index < 0 ? 0 : 1);
      this.index = (this.index + step) % this.choices.length;
    } else {
      this.scroll(scrollStep(data, this.shown));
      this.choose(isKey(data, 'enter') ? this.index : this.choices.findIndex(({ key }) => isKey(data, key)));
    }
  }

  scroll(by: number): void {
    this.top += by;
  }

  click(_: number, y: number): void {
    if (!this.isTyping && !this.isSending) this.choose(y - this.shown - 1);
  }

  /** The question may have been answered elsewhere. Someone who is typing keeps the keyboard, or their next keys would act on the list. */
  refresh(): void {
    if (this.isSending || this.options.isOpen()) return;
    if (this.isTyping) this.error = 'This question is no longer open. Esc leaves it.';
    else {
      this.options.close();
      this.options.fail(`${this.title} is no longer open.`);
    }
  }

  private evidenceAt(width: number): string[] {
    if (this.evidence?.width !== width) {
      const [heading = '', ...rest] = this.options.question.text.replace(COMMAND_LINE_ADVICE, '').split('\n');
      const text = [...wrap(heading, width, bold), ...(rest.length > 0 ? wrap(rest.join('\n'), width) : [])];
      const exhibit = this.exhibit(width);
      this.evidence = { width, lines: exhibit.length > 0 ? [...text, '', ...exhibit] : text };
    }
    return this.evidence.lines;
  }

  private controls(width: number): readonly string[] {
    const chosen = this.choices[this.index];
    if (this.isTyping && chosen) {
      const lead = `${chosen.name}: ${chosen.does}${chosen.text === 'optional' ? ' (may be left empty)' : ''}`;
      return [...wrap(lead, width, accent), ...this.options.note.render(width, !this.isSending)];
    }
    return this.choices.map(({ key, name, does }, index) =>
      index === this.index
        ? selected(fitPlain(`${key}  ${name.padEnd(NAME_WIDTH)}${does}`, width))
        : `${accent(key)}  ${plain(name.padEnd(NAME_WIDTH))}${dim(does)}`,
    );
  }

  private choose(index: number): void {
    const choice = this.choices[index];
    if (!choice) return;
    [this.index, this.error, this.isTyping] = [index, '', choice.text !== undefined];
    if (!this.isTyping) void this.send(choice);
  }

  private async send(choice: KeyedChoice): Promise<void> {
    const { note, answer, close, redraw, fail } = this.options;
    const text = (choice.text && note.value) || null;
    if (choice.text === 'required' && !text) {
      this.error = `"${choice.name}" needs your words.`;
      return;
    }
    this.isSending = true;
    try {
      await answer(choice.name, text);
      close();
    } catch (error) {
      this.error = messageOf(error);
      fail(this.error);
    }
    this.isSending = false;
    redraw();
  }
}
