import type { Question } from '../state.ts';

type TakesText = 'required' | 'optional' | null;

/** Each kind of question's choices, in their order, and whether the person's text goes with each. */
export const CHOICES = {
  start: { yes: null, no: null },
  changed: { yes: null, no: null },
  branch: { yes: null, name: 'required' },
  after_pr: { continue: null, close: null },
  finish: { pr: null, merge: null, keep: null },
  fix: { yes: null, modify: 'required', no: null },
  blocked: { retry: 'optional', done: null, skip: null, stop: null },
  advance: { yes: null },
  review: { yes: null, modify: 'required', skip: null },
  fix_limit: { retry: 'optional', accept: null, defer: 'optional', stop: null },
  alert: { accept: null, retry: 'optional', stop: null },
  task_gate: { yes: null, auto: null, comment: 'required' },
  attention: { attach: null },
  // The agent says which of these it offers. A second option of one kind has a number, as in `yes2`.
  permission: { yes: null, always: null, no: 'optional', never: null },
  base_red: { continue: null, stop: null },
  budget: { continue: null, stop: null },
  error: { retry: null, stop: null },
} as const satisfies Record<Question['kind'], Record<string, TakesText>>;

/** A table that has to have a value for every choice of every kind. */
export type ByChoice<T> = { [K in Question['kind']]: Record<keyof (typeof CHOICES)[K], T> };

export function lookUp<T>(table: ByChoice<T>, kind: Question['kind'], choice: string): T | undefined {
  const ofKind: Record<string, T> = table[kind];
  return ofKind[choice.replace(/\d+$/, '')];
}

export function offeredChoices(question: Question): string[] {
  if ('choices' in question) return question.choices;
  if (question.kind === 'permission') return question.request.options.map(({ choice }) => choice);
  const feedback = question.kind === 'fix_limit' ? question.feedback : null;
  const canDefer = feedback?.kind === 'checks' && feedback.failed.some(({ scope }) => scope === 'project');
  return Object.keys(CHOICES[question.kind]).filter((choice) => choice !== 'defer' || canDefer);
}

/** A hook has refused a commit's message. No agent can mend that, so the text of a `retry` is another message. */
export function takesMessage(question: Question | null): boolean {
  if (question?.kind !== 'error') return false;
  return 'cause' in question ? question.cause.kind === 'message_refused' : question.takes_message === true;
}

export function textTaken(question: Question, choice: string): TakesText {
  if (choice === 'retry' && takesMessage(question)) return 'optional';
  return lookUp<TakesText>(CHOICES, question.kind, choice) ?? null;
}

/** The agent waits in the middle of its turn, and the question closes by itself once that goes on. */
export function isDialog({ kind }: Pick<Question, 'kind'>): boolean {
  return kind === 'attention' || kind === 'permission';
}
