import { usesConventionalCommits, usesLowerCase } from '../../system/git/commits/convention.ts';
import { fitLine } from '../../text/commit-line.ts';
import { CONVENTIONAL_TEMPLATE, fillTemplate, implMessage, isTemplate } from '../../text/commit-template.ts';
import { clip } from '../../text/words.ts';
import { baseOfTask, planTaskOf, type RunWorktree, type TaskWorktree } from '../loop/op.ts';

const MAX_ITEM_TITLE = 72;

/** A task's commit message, without the trailers. */
export async function taskMessage(op: TaskWorktree): Promise<string> {
  const { run, task } = op;
  const planTask = planTaskOf(op);
  // A checklist item's title is its whole first line.
  const title = planTask?.boxes ? clip(task.title, MAX_ITEM_TITLE) : task.title;
  const facts = {
    title,
    id: task.id,
    topic: run.topic,
    ...(task.extra && { type: 'fix' }),
    isIssue: Boolean(run.asked?.issue),
  };
  const given = task.work.given_message;
  if (given) return isTemplate(given) ? fillTemplate(given, facts) : given;
  const planned = run.settings.commit_style === 'plan' && planTask?.commitMessage?.trim();
  if (planned && !task.extra) return planned;
  // The message of a task that klique added is klique's own wording, so the person's template comes first.
  if (planned && !chosenTemplate(op)) {
    // Such a task follows the branch's commits, so those count too.
    if (await usesConventionalCommits(op.worktree.checkout, baseOfTask(op))) return planned;
    return planned.replace(/^fix: (.)/, (_, first: string) => first.toUpperCase());
  }
  const template = await templateOf(op);
  if (template) return fillTemplate(template, facts);
  // A task that is in no plan has no use for a topic and a number.
  return run.asked && run.settings.commit_style !== 'impl' ? fitLine(await inCaseOfLog(op, title)) : implMessage(facts);
}

/** A first word that may be a name from the code stays as it is. */
async function inCaseOfLog({ run, worktree }: RunWorktree, title: string): Promise<string> {
  const isLower = await usesLowerCase(worktree.checkout, run.base.commit);
  return title.replace(/^\p{L}(?=\p{Ll}*(?: |$))/u, (first) => (isLower ? first.toLowerCase() : first.toUpperCase()));
}

/** The message for a merge commit of klique's own, whose `title` is in git's usual words. */
export async function mergeMessage(op: RunWorktree, title: string): Promise<string> {
  const template = await templateOf(op);
  return template ? fillTemplate(template, { title, id: 'merge', topic: op.run.topic, type: 'chore' }) : fitLine(title);
}

/** The log is read at the run's base, so that all commits of a run are worded alike. */
async function templateOf(op: RunWorktree): Promise<string | null> {
  const chosen = chosenTemplate(op);
  if (chosen || op.run.settings.commit_style === 'impl') return chosen;
  return (await usesConventionalCommits(op.worktree.checkout, op.run.base.commit)) ? CONVENTIONAL_TEMPLATE : null;
}

function chosenTemplate({ run }: RunWorktree): string | null {
  return run.settings.commit_template ?? run.given_template ?? null;
}
