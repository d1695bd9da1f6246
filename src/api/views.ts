import { isBusy } from '../workflow/next.ts';
import { baseOf, blockers, openQuestions } from '../workflow/queries.ts';
import { CHOICES, type Choice } from '../workflow/questions.ts';
import type { Question, Run, Task } from '../workflow/state.ts';
import { overridesOf, ROLE_NAMES } from '../workflow/wording.ts';

export type { Move } from '../workflow/events.ts';
export type { Entry, Flags } from '../workflow/state.ts';

// These are the shapes of `klique status --json`, which scripts rely on.

export interface QuestionView extends Question {
  task: string | null;
  plan: string;
}

export type RunView = ReturnType<typeof runView>;
export type TaskView = RunView['tasks'][number];

export function runView(run: Run) {
  const blockedBy = blockers(run);
  return {
    path: run.name,
    mode: run.mode,
    /** False while the run only waits for a person. */
    busy: isBusy(run),
    /** The address of the one task that was asked for. */
    only: run.tasks.find(({ key }) => key === run.only)?.address ?? null,
    deliveries: run.deliveries.map((delivery) => ({
      id: delivery.id,
      branch: delivery.branch,
      base: baseOf(run, delivery).name,
      worktree: delivery.worktree,
      pr_url: null,
      checks_deferred: delivery.deferred !== null,
    })),
    tasks: run.tasks.map((task) => ({
      id: task.id,
      address: task.address,
      title: task.title,
      group: task.group,
      delivery: task.delivery,
      phase: task.phase,
      blocked: blockedBy.has(task.key),
      blocked_by: blockedBy.get(task.key)?.address ?? null,
      stale: task.stale,
      skipped: task.skipped,
      held: task.work?.step.kind === 'agent' && task.work.step.held,
      activity: activityOf(run, task),
      verify_attempts: task.verify_attempts,
      last_verify_result: task.last_verify_result,
      commit: task.commit,
      overrides: task.work ? overridesOf({ ...task, work: task.work }) : task.overrides,
      unverified: task.unverified,
    })),
  };
}

export function questionViews(run: Run): QuestionView[] {
  return openQuestions(run).map(({ task, ...question }) => ({
    ...question,
    task: task?.address ?? null,
    plan: run.name,
  }));
}

export function choicesOf(question: Question): (Choice & { name: string })[] {
  return question.choices.map((name) => ({ name, does: '', ...CHOICES[question.kind][name] }));
}

/** What is happening to a task that is under way, in a few words. */
function activityOf(run: Run, { work, done_by_hand: byHand, phase }: Task): string | null {
  if (!work) return byHand && phase !== 'done' ? 'will be marked done when its turn comes' : null;
  const { step, question } = work;
  if (work.halt !== null) return 'stopping';
  if (run.mode === 'stopped' && !isBusy(run)) return 'stopped';
  if (question) return `waits for you (${question.id})`;
  if (!isBusy(run)) return run.question ? `waits for you (${run.question.id})` : 'paused';
  switch (step.kind) {
    case 'begin':
      return 'getting the worktree ready';
    case 'base_check':
      return "running the project's checks on the base";
    case 'agent':
      return step.held ? 'held while you type; detach to let it go on' : `the ${ROLE_NAMES[step.role]} is working`;
    case 'check':
      return 'running the checks';
    case 'gate':
      return 'waits for you';
    case 'commit':
      return 'committing';
    case 'discard':
      return 'saving its work and taking it out';
  }
}
