import { type ByChoice, lookUp, textTaken } from '../workflow/questions/choices.ts';
import type { WordedQuestion } from '../workflow/state.ts';

const stop = 'stop the run and keep the work';

export const CHOICE_EFFECTS: ByChoice<string> = {
  start: { yes: 'go ahead', no: 'do not run' },
  changed: { yes: 'go on with the change', no: 'go on as was agreed before' },
  branch: { yes: 'use the proposed name', name: 'use the name that you give' },
  after_pr: { continue: 'go on with the next section', close: 'end here; klique run goes on later' },
  finish: {
    pr: 'push the branch and open a pull request',
    merge: 'merge the branch into its base',
    keep: 'leave the work on its branch',
  },
  fix: { yes: 'pass it to an implementer', modify: 'pass it on with your own words, which win', no: 'leave it' },
  blocked: {
    retry: 'run the agent again on the current plan, with your words if any',
    done: 'commit the work as it is, unchecked',
    skip: 'save the work, take it out, and go on to the next task',
    stop,
  },
  advance: { yes: 'run the checks' },
  review: {
    yes: 'pass the issues to the implementer',
    modify: 'pass them on with your own words, which win',
    skip: 'overrule this reviewer and go on',
  },
  fix_limit: {
    retry: 'allow more rounds, with your direction if you give any',
    accept: 'commit the work as it is, marked as overridden',
    defer: "let the project's checks fail for now, or up to a task you name",
    stop,
  },
  alert: {
    accept: 'let it through, on record as your decision',
    retry: 'try again; your words, if any, go to an implementer',
    stop,
  },
  task_gate: {
    yes: 'commit and go on',
    auto: 'commit, and approve later tasks without asking',
    comment: 'send it back with your feedback',
  },
  attention: { attach: "open the agent's pane" },
  permission: { yes: 'allow it once', always: 'allow it from now on', no: 'refuse it', never: 'refuse it from now on' },
  base_red: { continue: 'start all the same; each task still has to pass these checks', stop },
  budget: { continue: 'allow as much again', stop },
  error: { retry: 'try again', stop },
};

const FOR_PLANNER = {
  retry: 'go on with your answer; with none, the planner decides',
  stop: 'end the planner, and keep its draft',
};

const AT_DEFERRED_GATE: ByChoice<string>['task_gate'] = {
  yes: 'approve its commit',
  auto: 'approve every task that waits, and later ones without asking',
  comment: 'reopen it with your feedback, and replay the tasks after it',
};

export function choicesOf(question: WordedQuestion & { deferred?: true; planner?: string }) {
  const effects = { ...CHOICE_EFFECTS };
  if (question.deferred) effects.task_gate = AT_DEFERRED_GATE;
  if (question.planner) effects.blocked = { ...effects.blocked, ...FOR_PLANNER };
  if (question.takes_message) effects.error = { retry: 'try again, with your commit message if you give one', stop };
  return question.choices.map((name) => ({
    name,
    does: question.labels?.[name] ?? lookUp(effects, question.kind, name) ?? '',
    text: textTaken(question, name) ?? undefined,
  }));
}
