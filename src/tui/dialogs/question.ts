import { choicesOf, mustBeRead, mustSpellOut, type QuestionView } from '../../client/views/index.ts';
import { count } from '../../text/words.ts';
import { fitPlain, wrap } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { accent, bad, bold, dim, plain, selected, waiting } from '../theme.ts';
import { type Controls, Dialog, type Hints, isCancel, isKey, scrollStep } from './dialog.ts';
import { type Field, lineField } from './fields.ts';
import { gateRows } from './gate.ts';
import { RequiredReading } from './required-reading.ts';

type KeyedChoice = ReturnType<typeof choicesOf>[number] & { key: string };

const NAME_WIDTH = 'continue  '.length;
// The dialog shows the change, and attaches, itself.
const COMMAND_LINE_ADVICE = /\s+(?:See the change with: klique diff|Run "klique attach) .*$/;

/** The lines that go under the question's own text. */
export type Evidence = (width: number) => string[];

interface QuestionOptions {
  title: string;
  question: QuestionView;
  evidence: Promise<Evidence>;
  /** The note outlives the dialog, so that closing it loses no words. */
  note: Field;
  /** Whether the task has alerts, which a gate lists after its heading. */
  hasAlerts: boolean;
  /** The question as it is worded now, if it is still open. */
  current(): QuestionView | undefined;
  answer(choice: string, text: string | null): Promise<void>;
}

/** A question with its evidence above and its choices below. None is chosen beforehand, so Enter alone answers nothing. */
export class QuestionDialog extends Dialog<QuestionOptions> {
  override readonly width = 110;
  private readonly choices: KeyedChoice[] = [];
  private evidence: Evidence = () => [];
  private text = '';
  private readonly reading = new RequiredReading();
  private rows: { width: number; text: string[]; evidence: string[] } | null = null;
  private index = -1;
  /** Takes the name of a choice that has to be spelt out, while that one is chosen. */
  private spelling: Field | null = null;

  constructor(options: QuestionOptions, controls: Controls) {
    super(options, controls);
    this.takeText(options.question);
    for (const choice of choicesOf(options.question)) {
      // Otherwise s would skip a task in one question and stop the run in the next.
      const letters = choice.name === 'stop' ? 'x' : choice.name;
      const key = [...letters].find((letter) => !this.choices.some((other) => other.key === letter)) ?? '';
      this.choices.push({ ...choice, key });
    }
    void options.evidence.then((loaded) => {
      [this.evidence, this.rows] = [loaded, null];
      controls.redraw();
    });
  }

  render({ width, height }: Size) {
    const lower = [...this.answerLines(width), ...(this.error ? wrap(this.error, width, bad) : [])];
    const room = Math.max(1, height - lower.length - 1);
    const body = this.bodyOf({ width, height: room });
    const { lines, corner } = this.window(body, Math.min(room, body.length));
    const more = this.noteShown(lines.length, body.length);
    const rule = dim('──') + waiting(more) + dim('─'.repeat(Math.max(0, width - 2 - more.length)));
    return { lines: [...lines, rule, ...lower], corner };
  }

  hints(): Hints {
    if (this.isTyping) return { Enter: 'send', ...this.field.hints, 'PgUp/PgDn': 'scroll', Esc: 'back' };
    const keys = this.choices.map(({ key }) => key).join('/');
    return { [keys]: 'answer', '↑↓ PgUp/PgDn': 'scroll', 'Tab Enter': 'choose', Esc: 'later' };
  }

  handleInput(data: string): void {
    const choice = this.choices[this.index];
    if (isCancel(data) || (!this.isTyping && isKey(data, 'q'))) {
      if (this.isTyping) this.isTyping = false;
      else this.controls.close();
    } else if (this.isSubmitting) {
      return;
    } else if (this.isTyping && choice) {
      if (isKey(data, 'pageUp', 'pageDown')) this.scroll(scrollStep(data, this.pageLines));
      else if (this.field.handleInput(data)) this.send(choice);
    } else if (isKey(data, 'tab', 'right', 'shift+tab', 'left')) {
      const step = isKey(data, 'tab', 'right') ? 1 : this.choices.length - (this.index < 0 ? 0 : 1);
      this.index = (this.index + step) % this.choices.length;
    } else {
      this.scroll(scrollStep(data, this.pageLines));
      this.choose(isKey(data, 'enter') ? this.index : this.choices.findIndex(({ key }) => isKey(data, key)));
    }
  }

  override click(row: number): void {
    if (!this.isTyping && !this.isSubmitting) this.choose(row - this.pageLines - 1);
  }

  /** The question may have been answered elsewhere. Someone who is typing keeps the keyboard, or their next keys would act on the list. */
  override refresh(): void {
    const current = this.options.current();
    if (current) this.takeText(current);
    if (this.isSubmitting || current) return;
    if (this.isTyping) this.error = 'This question is no longer open. Esc leaves it.';
    else {
      this.controls.close();
      this.controls.fail(`${this.options.title} is no longer open.`);
    }
  }

  private get field(): Field {
    return this.spelling ?? this.options.note;
  }

  private takeText({ text }: QuestionView): void {
    const shown = text.replace(COMMAND_LINE_ADVICE, '');
    if (shown !== this.text) [this.text, this.rows] = [shown, null];
    this.reading.require(shown);
  }

  /** The choices that agree to the question's text. */
  private get guarded(): string[] {
    const { question } = this.options;
    return question.choices.filter((choice) => mustBeRead(question, choice));
  }

  private bodyOf(page: Size): string[] {
    const { width } = page;
    if (this.rows?.width !== width) {
      const wrapLine = (line: string, index: number) => wrap(line, width, index === 0 ? bold : plain);
      this.rows = { width, text: this.reading.layOut(width, wrapLine), evidence: this.evidence(width) };
    }
    const { text, evidence } = this.rows;
    if (evidence.length === 0) return text;
    const { question, hasAlerts } = this.options;
    return question.kind === 'task_gate'
      ? gateRows({ text: this.text, rows: text, hasAlerts }, evidence, page)
      : [...text, '', ...evidence];
  }

  /** Returns what the rule under the text says about the rest of it. */
  private noteShown(amount: number, total: number): string {
    this.reading.noteShown(this.top, amount);
    const { guarded, reading } = this;
    if (guarded.length > 0 && !reading.isDone) return ` ${reading.hint(this.top)} before "${guarded.join('" or "')}" `;
    const below = total - this.top - amount;
    return below > 0 ? ` ↓ ${count(below, 'more line')} ` : '';
  }

  /** A choice that agrees to text that was never on the screen turns to that text instead. */
  private turnsToUnread({ name }: KeyedChoice): boolean {
    if (this.reading.isDone || !this.guarded.includes(name)) return false;
    this.top = this.reading.firstUnseenRow;
    this.controls.warn('Not answered: you had not been shown this. Read it, then answer again.');
    return true;
  }

  private answerLines(width: number): readonly string[] {
    const chosen = this.choices[this.index];
    if (this.isTyping && chosen) {
      const lead = this.spelling
        ? `Type "${chosen.name}" and Enter to ${chosen.does}.`
        : `${chosen.name}: ${chosen.does}${chosen.text === 'optional' ? ' (may be left empty)' : ''}`;
      return [...wrap(lead, width, accent), ...this.field.render(width, !this.isSubmitting)];
    }
    return this.choices.map(({ key, name, does }, index) =>
      index === this.index
        ? selected(fitPlain(`${key}  ${name.padEnd(NAME_WIDTH)}${does}`, width))
        : `${accent(key)}  ${plain(name.padEnd(NAME_WIDTH))}${dim(does)}`,
    );
  }

  private choose(index: number): void {
    const choice = this.choices[index];
    if (!choice || this.turnsToUnread(choice)) return;
    this.spelling = mustSpellOut(this.options.question, choice.name) ? lineField('') : null;
    [this.index, this.error, this.isTyping] = [index, '', choice.text !== undefined || this.spelling !== null];
    if (!this.isTyping) this.send(choice);
  }

  private send(choice: KeyedChoice): void {
    if (this.turnsToUnread(choice)) return;
    const { note, answer } = this.options;
    const text = (choice.text && note.value) || null;
    if (choice.text === 'required' && !text) this.error = `"${choice.name}" needs your words.`;
    else if (this.spelling && this.spelling.value.toLowerCase() !== choice.name)
      this.error = `That is not the word "${choice.name}". Esc goes back.`;
    else void this.submit(() => answer(choice.name, text));
  }
}
