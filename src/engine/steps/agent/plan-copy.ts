import { inWorktree } from '../../../briefs/context.ts';
import type { BriefInput } from '../../../briefs/input.ts';
import { issueTask } from '../../../briefs/issue.ts';
import { withoutDirectives } from '../../../plan/directives.ts';
import type { PlanFile } from '../../../project/plans/load.ts';

/** Taking the directives out of a long plan costs more than all the rest of a brief, so it is done once a reading. */
const texts = new WeakMap<PlanFile, string>();

/** The whole plan as an agent should see it. */
export function planCopyText(file: PlanFile, places: BriefInput['places']): string {
  const text = texts.get(file) ?? issueTask(file.plan) ?? withoutDirectives(file.text);
  texts.set(file, text);
  return `${inWorktree(text, places).trim()}\n`;
}
