import { firstLine } from '../text/words.ts';
import type { ActiveTask, Entry, Question, Run, State, Task } from './state.ts';

export type Asking = Omit<Question, 'id'>;

/** One event's edit of a draft of the state, and the history that it leaves. */
export class Change {
  readonly entries: Entry[] = [];

  constructor(
    private readonly state: State,
    readonly run: Run,
    readonly at: string,
  ) {}

  record(event: Entry['event'], task: Task | null, text: string, detail: string | null = null): void {
    const seq = ++this.run.last_entry;
    this.entries.push({ seq, at: this.at, event, task: task?.address ?? null, key: task?.key ?? null, text, detail });
  }

  /** This run, and the other unfinished ones of its checkout. */
  get runsOfCheckout(): Run[] {
    return Object.values(this.state.plans).filter(({ repo }) => repo === this.run.repo);
  }

  newOp(): number {
    return ++this.run.last_op;
  }

  /** Opens a question, unless the very same one is open. Other words get another id, so no answer goes astray. */
  ask(task: ActiveTask | null, asking: Asking, owner: { question: Question | null } = task?.work ?? this.run): void {
    if (owner.question?.kind === asking.kind && owner.question.text === asking.text) return;
    owner.question = { id: `q${++this.state.last_question}`, ...asking };
    this.record('question', task, `Question ${owner.question.id}: ${firstLine(asking.text)}`, asking.text);
  }
}
