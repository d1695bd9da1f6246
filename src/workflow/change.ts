import { msOf } from '../text/time.ts';
import { entrySchema } from './state/entry.ts';
import { asking as askingSchema } from './state/question.ts';
import type { ActiveTask, Asking, Entry, Fact, Question, Run, State, Task } from './state.ts';

/** Sets several fields. Unlike with `Object.assign`, a wrong key or value is a type error. */
export function update<T extends object>(target: T, fields: NoInfer<Partial<T>>): T {
  return Object.assign(target, fields);
}

/** One event's edit of a draft of the state, and the history that it leaves. */
export class Change {
  readonly entries: Entry[] = [];
  /** The person has retried a task, so the other runs with this login need wait no longer either. */
  hasLiftedLimits = false;

  constructor(
    private readonly state: State,
    readonly run: Run,
    readonly at: string,
  ) {}

  /** Parsing copies the fact out of the draft, and drops the fields that its kind does not store. */
  record(task: Task | null, fact: Fact): void {
    const header = { seq: ++this.run.last_entry, at: this.at, task: task?.address ?? null, key: task?.key ?? null };
    this.entries.push(entrySchema.parse({ ...fact, ...header }));
  }

  /** This run, and the other unfinished ones of its checkout. */
  get runsOfCheckout(): Run[] {
    return Object.values(this.state.plans).filter(({ repo }) => repo === this.run.repo);
  }

  /** The usage limits that all runs share. Those that have ended are dropped. */
  get sharedLimits(): NonNullable<State['limits']> {
    this.state.limits ??= {};
    const { limits } = this.state;
    for (const [key, { until_ms: untilMs }] of Object.entries(limits)) if (untilMs <= msOf(this.at)) delete limits[key];
    return limits;
  }

  newOp(): number {
    return ++this.run.last_op;
  }

  /** Opens a question, unless the very same one is open. Other data gets another id, so no answer goes astray. */
  ask(task: ActiveTask | null, asking: Asking, owner: { question: Question | null } = task?.work ?? this.run): void {
    // Parsing also puts the keys in one order.
    const wanted = askingSchema.parse(asking);
    const isSame = (one: Question | null | undefined) =>
      one && JSON.stringify(one) === JSON.stringify({ id: one.id, ...wanted });
    if (isSame(owner.question)) return;
    const keeper = task ? undefined : this.run.deliveries.find(({ aside }) => isSame(aside?.question));
    owner.question = this.newQuestion(task, asking, keeper?.aside?.question.id);
    if (keeper) keeper.aside = null;
  }

  /** `id` is given for a question that was put aside, and is now asked again. */
  newQuestion(task: Task | null, asking: Asking, id = this.nextQuestionId()): Question {
    const question = { id, ...askingSchema.parse(asking) };
    this.record(task, { kind: 'asked', question, title: task?.title ?? null });
    return question;
  }

  private nextQuestionId(): string {
    const { site } = this.run;
    this.state.last_question = Math.max(this.state.last_question, site?.last_question ?? 0) + 1;
    return `${site ? `${site.name}-` : ''}q${this.state.last_question}`;
  }

  /** Closes the task's or the run's question, which needs no answer any more. */
  withdraw(task: ActiveTask | null, why: (Fact & { kind: 'question_closed' })['why']): void {
    const owner = task?.work ?? this.run;
    if (owner.question) this.record(task, { kind: 'question_closed', id: owner.question.id, why });
    owner.question = null;
  }
}
