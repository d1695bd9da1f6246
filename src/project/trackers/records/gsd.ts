import { basename, dirname, isAbsolute, join } from 'node:path';
import { unlessRefused } from '../../../errors.ts';
import { planOfRecords } from '../../../plan/forms/records.ts';
import { readTaskElements } from '../../../plan/forms/task-elements.ts';
import { type Plan, type Warning, warningAt } from '../../../plan/model.ts';
import { placeWithin } from '../../../system/within.ts';
import { bullets, paragraphs, someOf } from '../../../text/words.ts';
import { placeOfPlan } from '../editing/plan-file.ts';
import { editTextFile } from '../editing/text-file.ts';
import type { RecordTracker, Source } from '../tracker.ts';

export const GSD = 'gsd';
const PLAN_NAME = /PLAN(?=\.md$)/i;

/** GSD's plans. They have no status for a task: a plan is done once a summary lies beside it. */
export const gsd: RecordTracker = {
  format: GSD,
  read(source) {
    const list = readTaskElements(source.text);
    if (!list) return null;
    const summary = summaryOf(source.name);
    const isDone = summary !== null && exists(source, summary);
    const records = isDone ? list.records.map((record) => ({ ...record, status: 'done' })) : list.records;
    const message = `Its tasks count as done, since ${basename(summary ?? '')} lies beside it.`;
    const warnings = isDone
      ? [warningAt(1, message, 'To build them again, remove that file.')]
      : [...list.warnings, ...frontMatterWarnings(source)];
    return planOfRecords(GSD, { ...list, topic: null, records, warnings }, source.options);
  },
  markStarted: async () => [],
  async markDone(marking) {
    const { worktree, plan, isLast } = marking;
    const place = placeOfPlan(marking);
    const summary = place && summaryOf(place);
    if (!summary) return [];
    if (!isLast) return [place];
    editTextFile(join(worktree, placeWithin(worktree, summary)), summary, (text) => text ?? summaryText(plan));
    return [summary];
  },
};

function summaryOf(name: string): string | null {
  return PLAN_NAME.test(name) && !isAbsolute(name) ? name.replace(PLAN_NAME, 'SUMMARY') : null;
}

function exists({ files }: Source, name: string): boolean {
  return unlessRefused(() => files.read(name)) !== null;
}

function summaryText({ title, tasks }: Plan): string {
  const left = tasks.flatMap(({ toVerify }) => toVerify ?? []);
  const built = bullets(tasks.map(({ id, title }) => `Task ${id}: ${title}`));
  const rest = left.length > 0 && `## Left for a person\n\n${bullets(left)}`;
  return `${paragraphs(`# Summary${title ? `: ${title}` : ''}`, '## Tasks completed', built, rest)}\n`;
}

/** What the plan takes for granted: other plans of its phase, and accounts or keys that only the person can set up. */
function frontMatterWarnings(source: Source): Warning[] {
  const { name, text, files } = source;
  const warnings: Warning[] = [];
  // The other keys hold sentences that are seldom quoted, so the front matter as a whole may not be YAML.
  const needs = /^depends_on:(.*(?:\r?\n *- .*)*)/im
    .exec(text)?.[1]
    ?.replace(/#.*/g, '')
    .match(/\w[\w.-]*/g);
  const siblings = isAbsolute(name) ? [] : (unlessRefused(() => files.list(dirname(name))) ?? []);
  const open = (needs ?? []).filter((id) => {
    const plan = siblings.find((file) => `-${file}`.toLowerCase().endsWith(`-${id.toLowerCase()}-plan.md`));
    return plan && !siblings.includes(summaryOf(plan) ?? '');
  });
  if (open.length > 0) {
    const message = `It depends on plan ${someOf(open, 5)}, which has no summary here and so may not be built.`;
    warnings.push(warningAt(1, message, 'Build and merge that plan first, or start from its branch with --base.'));
  }
  if (/^user_setup:[ \t]*\r?\n\s*-/im.test(text)) {
    warnings.push(warningAt(1, 'Its "user_setup" lists things that only you can set up.', 'Do those before the run.'));
  }
  return warnings;
}
