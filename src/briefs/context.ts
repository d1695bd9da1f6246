import { withoutDirectives } from '../plan/directives.ts';
import { CURSOR } from '../plan/model.ts';
import { oneLine } from '../text/printable.ts';
import { escapeRegExp } from '../text/regexp.ts';
import { bullets } from '../text/words.ts';
import { isFinalReview } from '../workflow/queries.ts';
import { doneSoFar } from './earlier-tasks.ts';
import type { BriefInput } from './input.ts';
import { fenced, section } from './markdown.ts';

const MAX_INLINE = 2500;
/** A Cursor plan's tasks are a line each, and its text is all the detail that they have. */
const MAX_INLINE_DETAIL = 20_000;
const MAX_REFERRED_INLINE = 3;
const MAX_REFERRED_LENGTH = 1200;

/** The plan's text as an agent should see it. */
export function planText(text: string, { places }: Pick<BriefInput, 'places'>): string {
  return inWorktree(withoutDirectives(text), places).trim();
}

/** What the task's own text takes for granted. */
export function contextSection(input: BriefInput): string {
  const { planCopy, documents, plan, task } = input;
  // Such a plan holds nothing but the task.
  if (plan.oneOff && !task.extra) return '';
  const paths = [`The whole plan: ${planCopy}`, ...documents.map(({ name, path }) => `${name}: ${path}`)];
  return section(
    'Background',
    header(input),
    group(input),
    doneSoFar(input),
    ...referredTasks(input),
    `For reference only:\n${bullets(paths)}`,
  );
}

function header(input: BriefInput): string {
  const { plan } = input;
  const text = withoutRules(planText(plan.header, input).replace(/^# .*/, ''));
  const planned = plan.goal && planText(plan.goal, input);
  // A final review's own text opens with the goal.
  const given = isFinalReview(input.task) && planned;
  const isRepeat = (line: string) => given && line.replace(/^\W*goal\W+/i, '').trim() === given;
  const isDetail = plan.format === CURSOR;
  if (text.length <= (isDetail ? MAX_INLINE_DETAIL : MAX_INLINE))
    return text.replace(/^.+\n*/gm, (line) => (isRepeat(line) ? '' : line)).trim();
  const goal = planned && !given ? `**Goal:** ${planned}\n\n` : '';
  if (isDetail) return `${goal}The plan's text says how to build this task, so read it first. Its path is below.`;
  return `${goal}The plan opens with constraints that hold for every task. Read its text up to the first task; its path is below.`;
}

function group(input: BriefInput): string | null {
  const { plan, planTask, task } = input;
  if (planTask.group === null) return null;
  const preamble = withoutRules(planText(plan.groups[planTask.group]?.preamble ?? '', input));
  const more = preamble.length > MAX_INLINE ? 'Read the opening of that section in the plan.' : preamble;
  return `This task is part of ${task.group}.${more && `\n\n${more}`}`;
}

function referredTasks(input: BriefInput): string[] {
  const { plan, planTask, task, earlier } = input;
  // A "Depends on" line mentions a task too, but the work of that one is here to be read.
  const built = earlier.flatMap(({ address }) => (task.depends_on.includes(address) ? address : []));
  return plan.tasks
    .filter(({ address }) => planTask.refersTo.includes(address) && !built.includes(address))
    .map(({ address, title, text }, index) => {
      const lead = `The task mentions task ${address} (${oneLine(title)}), which is not part of this work.`;
      const isShort = index < MAX_REFERRED_INLINE && text.length <= MAX_REFERRED_LENGTH;
      return isShort ? `${lead}\n\n${fenced(planText(text, input), 'markdown')}` : `${lead} Its text is in the plan.`;
    });
}

function withoutRules(text: string): string {
  return text.replace(/(^|\n)-{3,}\s*$/, '').trim();
}

/** Turns paths under any checkout of the repository, the plan's author's included, into the worktree's. */
export function inWorktree(text: string, { worktree, checkouts, repoName }: BriefInput['places']): string {
  const known = [worktree, ...checkouts].sort((a, b) => b.length - a.length).map(escapeRegExp);
  const authors = `/(?:Users|home)(?:/[\\w.@-]+){1,8}?/${escapeRegExp(repoName)}`;
  const pattern = new RegExp(`(?<![\\w./~-])(?:${[...known, authors].join('|')})(?![\\w-]|\\.\\w)`, 'g');
  return text.replace(pattern, () => worktree);
}
