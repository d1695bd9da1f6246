/** Who works on a task, with which agent, and from when. */

import { msOf } from '../../text/time.ts';
import { type Change, update } from '../change.ts';
import type { AgentStatus } from '../events.ts';
import { paceOf } from '../parallel/pace.ts';
import { visitOf } from '../queries.ts';
import { budgetQuestion } from '../run/budget.ts';
import type { ActiveTask, AgentChoice, AgentSpec, AgentStep, Reviewer, Role, Run, Task } from '../state.ts';
import { retryTime } from './back-off.ts';

export const STAGE_OF_ROLE = {
  implementer: 'implementing',
  verifier: 'verifying',
  'spec-reviewer': 'spec_review',
  reviewer: 'spec_review',
  'quality-reviewer': 'quality_review',
  'final-reviewer': 'quality_review',
} as const;

/** A task's reviewers, in their order. */
export function reviewersOf({ settings }: Pick<Run, 'settings'>, { reviews }: Pick<Task, 'reviews'>): Reviewer[] {
  const kinds = new Set(reviews ?? settings.reviews);
  const wanted: [boolean, Reviewer][] = [
    [settings.verify_prompt !== null, 'verifier'],
    [kinds.has('spec'), 'spec-reviewer'],
    [kinds.has('combined'), 'reviewer'],
    [kinds.has('quality'), 'quality-reviewer'],
  ];
  return wanted.filter(([isWanted]) => isWanted).map(([, reviewer]) => reviewer);
}

/** Lists the config's reviewers, which a task that klique adds gets too, and any that these tasks ask for. */
export function allReviewers(run: Pick<Run, 'settings'>, tasks: readonly Pick<Task, 'reviews'>[]): Reviewer[] {
  return reviewersOf(run, { reviews: [...run.settings.reviews, ...tasks.flatMap(({ reviews }) => reviews ?? [])] });
}

export function agentOf({ settings }: Pick<Run, 'settings'>, role: Role, choice: AgentChoice = 'own'): AgentSpec {
  const stage = STAGE_OF_ROLE[role];
  const other = { own: null, fallback: settings.fallbacks[stage], escalated: settings.escalation }[choice];
  return other ?? settings.agents[stage];
}

/** Every agent that might work the role. */
export function agentsOf(run: Pick<Run, 'settings'>, role: Role): AgentSpec[] {
  const choices: AgentChoice[] = role === 'implementer' ? ['own', 'fallback', 'escalated'] : ['own', 'fallback'];
  return [...new Set(choices.map((choice) => agentOf(run, role, choice)))];
}

/** Gemini CLI reads its settings from the worktree, so two of it cannot share one. */
const ONE_A_WORKTREE = ['gemini'];

/** A verifier may run things in the worktree, so it has that to itself. An agent at a limit needs a step of its own. */
export function mayReviewTogether({ run, at }: Change, first: Reviewer, second: Reviewer): boolean {
  const agents = [agentOf(run, first), agentOf(run, second)];
  const isFree = agents.every(({ command }) => (run.limits[command]?.until_ms ?? 0) <= msOf(at));
  const canShare = !agents.every(({ adapter }) => ONE_A_WORKTREE.includes(adapter));
  return paceOf(run).isFast && first !== 'verifier' && isFree && canShare;
}

/** Picks the agent for a step that has just been set, and makes the step wait if that agent is at a limit. */
export function chooseAgent(change: Change, task: ActiveTask): void {
  const { run } = change;
  const { step } = task.work;
  if (step.kind !== 'agent' || visitOf(task.work)) return;
  const nowMs = msOf(change.at);
  const limitOf = (choice: AgentChoice) => run.limits[agentOf(run, step.role, choice).command];
  const freeAt = (choice: AgentChoice) => Math.max(nowMs, limitOf(choice)?.until_ms ?? 0);
  // The sort is stable, so of those that are free the first is taken.
  const [choice = 'own'] = choicesFor(run, task, step).sort((a, b) => freeAt(a) - freeAt(b));
  if (choice !== step.seat) {
    update(step, { seat: choice, session: null });
    const { command } = agentOf(run, step.role, choice);
    change.record(task, { kind: 'agent_chosen', role: step.role, command, choice });
  }
  const limit = freeAt(choice) > nowMs ? limitOf(choice) : undefined;
  step.wait = limit ? { until_ms: limit.until_ms, why: limit.why } : null;
  if (limit) change.record(task, { kind: 'waiting', role: step.role, ...limit });
  const question = budgetQuestion(run);
  if (question) change.ask(task, question);
}

/** Keeps the step's agent from being started for a while. False when it has been waited for often enough. */
export function noteLimit(change: Change, step: AgentStep, limited: AgentStatus & { kind: 'limited' }): boolean {
  const { run } = change;
  const { what, cause } = limited;
  const { command } = agentOf(run, step.role, step.seat);
  const nowMs = msOf(change.at);
  const last = run.limits[command];
  const lastTries = last && (last.cause ?? cause) === cause ? last.tries : 0;
  // Tasks side by side meet the same outage, and that is one try.
  const tries = last && last.until_ms > nowMs ? Math.max(0, lastTries - 1) : lastTries;
  const untilMs = retryTime(limited, { tries, firstWaitMs: run.settings.retry_seconds * 1000, nowMs });
  if (untilMs === null) return false;
  run.limits[command] = { until_ms: Math.max(untilMs, last?.until_ms ?? 0), why: what, tries: tries + 1, cause };
  return true;
}

export function forgetLimit(run: Run, step: AgentStep): void {
  delete run.limits[agentOf(run, step.role, step.seat).command];
}

function choicesFor({ settings }: Run, { work }: ActiveTask, { role }: AgentStep): AgentChoice[] {
  const isLastRound = role === 'implementer' && work.fix_rounds > 0 && work.fix_rounds >= settings.max_fix_rounds;
  const choices: AgentChoice[] = isLastRound && settings.escalation ? ['escalated', 'own'] : ['own'];
  return settings.fallbacks[STAGE_OF_ROLE[role]] ? [...choices, 'fallback'] : choices;
}
