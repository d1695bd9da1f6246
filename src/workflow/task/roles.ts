/** Who works on a task, with which agent, and from when. */

import { msOf } from '../../text/time.ts';
import { type Change, update } from '../change.ts';
import { paceOf } from '../parallel/pace.ts';
import { visitOf } from '../queries.ts';
import { budgetQuestion } from '../run/budget.ts';
import type { ActiveTask, AgentChoice, AgentSpec, AgentStep, Reviewer, Role, Run, Task } from '../state.ts';
import { limitOf } from './limits.ts';

export const STAGE_OF_ROLE = {
  implementer: 'implementing',
  verifier: 'verifying',
  'spec-reviewer': 'spec_review',
  reviewer: 'spec_review',
  'quality-reviewer': 'quality_review',
  'final-reviewer': 'quality_review',
} as const;

/** A verifier's instruction may need to write, as to build or to run tests. */
export function isReadOnly(role: Role): boolean {
  return role !== 'implementer' && role !== 'verifier';
}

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
export function mayReviewTogether(change: Change, first: Reviewer, second: Reviewer): boolean {
  const { run, at } = change;
  const agents = [agentOf(run, first), agentOf(run, second)];
  const isFree = agents.every(({ command }) => (limitOf(change, command)?.until_ms ?? 0) <= msOf(at));
  const canShare = !agents.every(({ adapter }) => ONE_A_WORKTREE.includes(adapter));
  return paceOf(run).isFast && first !== 'verifier' && isFree && canShare;
}

/** Picks the agent for a step that has just been set, and makes the step wait if that agent is at a limit. */
export function chooseAgent(change: Change, task: ActiveTask): void {
  const { run } = change;
  const { step } = task.work;
  if (step.kind !== 'agent' || visitOf(task.work)) return;
  const nowMs = msOf(change.at);
  const limitFor = (choice: AgentChoice) => limitOf(change, agentOf(run, step.role, choice).command);
  const freeAt = (choice: AgentChoice) => Math.max(nowMs, limitFor(choice)?.until_ms ?? 0);
  // The sort is stable, so of those that are free the first is taken.
  const [choice = 'own'] = choicesFor(run, task, step).sort((a, b) => freeAt(a) - freeAt(b));
  if (choice !== step.seat) {
    update(step, { seat: choice, session: null });
    const { command } = agentOf(run, step.role, choice);
    change.record(task, { kind: 'agent_chosen', role: step.role, command, choice });
  }
  const limit = freeAt(choice) > nowMs ? limitFor(choice) : undefined;
  step.wait = limit ? { until_ms: limit.until_ms, why: limit.why } : null;
  if (limit) change.record(task, { kind: 'waiting', role: step.role, ...limit });
  const question = budgetQuestion(run);
  if (question) change.ask(task, question);
}

function choicesFor({ settings }: Run, { work }: ActiveTask, { role }: AgentStep): AgentChoice[] {
  const isLastRound = role === 'implementer' && work.fix_rounds > 0 && work.fix_rounds >= settings.max_fix_rounds;
  const choices: AgentChoice[] = isLastRound && settings.escalation ? ['escalated', 'own'] : ['own'];
  return settings.fallbacks[STAGE_OF_ROLE[role]] ? [...choices, 'fallback'] : choices;
}
