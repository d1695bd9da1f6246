import { bullets, clip, paragraphs } from '../../text/words.ts';
import { ROLE_NAMES } from '../../wording/terms.ts';
import { nameOf } from '../../workflow/queries.ts';
import { MAX_NOTE_LENGTH, notesOf } from '../../workflow/task/notes.ts';
import { wasDoneByHand } from '../../workflow/task/overrides.ts';
import { endedUnchanged } from '../../workflow/watch/replies.ts';
import { inert, inertCode } from '../forge-text.ts';
import type { BodyInput, Built } from './input.ts';
import { folded, listWithin } from './lists.ts';

/** In characters, for each of the two lists. */
const BUDGET = 10_000;

/** What few readers want, folded away. */
export function buildLog({ delivery, plan }: BodyInput, built: readonly Built[]): string {
  const notes = [
    ...(delivery.final_review?.notes ?? []).map((text) => `Final review: ${clip(text, MAX_NOTE_LENGTH)}`),
    ...built
      .toReversed()
      .flatMap(({ task, reviews }) =>
        notesOf(task, reviews).map(({ by, text }) => `Task ${task.address}, ${ROLE_NAMES[by]}: ${text}`),
      ),
  ];
  const criteria = new Map(plan.tasks.map(({ address, acceptance }) => [address, acceptance]));
  const tasks = built
    .filter(({ task }) => task.phase === 'done')
    .map((one) => {
      const wanted = ((!one.task.stale && criteria.get(one.task.address)) || []).map(
        (text) => `Acceptance criterion: ${inert(text)}`,
      );
      return `${inert(nameOf(one.task))}\n${bullets([...facts(one), ...wanted])}`;
    });
  return paragraphs(
    folded(`Notes from the coding agents (${notes.length})`, listWithin(notes.map(inert), BUDGET)),
    folded('How klique checked each task, and which agents reviewed it', listWithin(tasks, BUDGET)),
  );
}

function facts({ task, checks, reviews }: Built): string[] {
  if (endedUnchanged(task)) return ['Its implementer found nothing to change, so it made no commit'];
  if (!task.commit) return ['Marked as done in the plan'];
  if (!task.completed_at) return ['Built in an earlier run, whose checks, alerts and reviews are not on record here'];
  const results = checks.map(({ command, passed }) => `${inertCode(command)} ${passed ? 'passed' : '**failed**'}`);
  const approvals = reviews.filter(({ approved }) => approved).map(({ by }) => ROLE_NAMES[by]);
  const isDoubtful = wasDoneByHand(task) && checks.length + approvals.length > 0;
  return [
    ...(isDoubtful ? ['Marked done by hand, so its files may have changed since these:'] : []),
    `Checks: ${results.join(', ') || 'no checks'}`,
    `Approved by: ${approvals.join(', ') || 'no reviewer'}`,
  ];
}
