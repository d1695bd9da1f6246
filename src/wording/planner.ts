import { paragraphs } from '../text/words.ts';
import type { WordedQuestion } from '../workflow/state.ts';

/** A planner's question is of the same kind as a blocked task's, with the two choices that fit. */
export function describePlannerQuestion(plan: string, { id, text }: { id: string; text: string }): WordedQuestion {
  return { id, kind: 'blocked', text: paragraphs(`The planner of ${plan} asks`, text), choices: ['retry', 'stop'] };
}
