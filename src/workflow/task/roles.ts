/** Who works on a task, and with which agent. */
import type { AgentChoice, AgentSpec, Reviewer, Role, Run, Task } from '../state.ts';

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
  return (
    { own: null, fallback: settings.fallbacks[stage], escalated: settings.escalation }[choice] ?? settings.agents[stage]
  );
}

/** Every agent that might work the role. */
export function agentsOf(run: Pick<Run, 'settings'>, role: Role): AgentSpec[] {
  const choices: AgentChoice[] = role === 'implementer' ? ['own', 'fallback', 'escalated'] : ['own', 'fallback'];
  return [...new Set(choices.map((choice) => agentOf(run, role, choice)))];
}
