import { withoutDirectives } from '../../plan/directives.ts';
import { clip, paragraphs, shortId } from '../../text/words.ts';
import { isUnmerged, labelOf, tasksToTellOf } from '../../workflow/delivery/deliveries.ts';
import { inert, inertCode } from '../forge-text.ts';
import { attention } from './attention.ts';
import { buildLog } from './build-log.ts';
import type { BodyInput, Built } from './input.ts';
import { listWithin } from './lists.ts';
import { withoutLocalPaths } from './local-paths.ts';
import { testing } from './testing.ts';

// In characters.
const MAX_OPENING = 800;
const MAX_SUMMARY = 400;
const CHANGES_BUDGET = 15_000;

/** The parts of a pull request's body, in the order in which they are read. None says more than klique knows. */
export function pullRequestBody(input: BodyInput) {
  const built = tasksToTellOf(input.run, input.delivery).map((task): Built => ({ ...input.evidence(task), task }));
  const { summary, why } = opening(input);
  const shown = (markdown: string) => withoutLocalPaths(markdown, input);
  return {
    summary: shown(summary),
    why: shown(why),
    attention: shown(attention(input, built)),
    changes: shown(listWithin(built.filter(({ task }) => task.commit).map(change), CHANGES_BUDGET)),
    testing: shown(testing(input, built)),
    log: shown(buildLog(input, built)),
  };
}

function opening(input: BodyInput): { summary: string; why: string } {
  const { run, delivery, plan, isPlanCommitted } = input;
  const words = (text: string) => inert(clip(text, MAX_OPENING));
  const isPart = run.deliveries.length > 1;
  // The goal is that of the whole plan, which one of several pull requests does not reach.
  const what = sectionOpening(input) || (!isPart && plan.goal) || delivery.title;
  const goal = plan.goal && plan.goal !== what && words(plan.goal);
  const below = run.deliveries
    .filter((other) => delivery.stacked_on.includes(other.id) && isUnmerged(other))
    .map((other) => other.pr?.url ?? `${inert(labelOf(other))} (${inertCode(other.branch)})`);
  return {
    summary: paragraphs(
      words(what),
      // This is the one reference that a forge is meant to act on, and only its number comes from outside klique.
      run.asked?.issue && `Closes #${run.asked.issue.number}`,
      below.length > 0 && `It builds on ${below.join(' and ')}, which should be merged first.`,
    ),
    why: paragraphs(
      goal &&
        `${isPart ? `This is one of ${run.deliveries.length} pull requests with this goal` : 'The goal'}: ${goal}`,
      isPlanCommitted && `The plan is in ${inertCode(run.name)}.`,
    ),
  };
}

/** The first paragraph under the section's heading, if that is prose. */
function sectionOpening({ plan, delivery }: BodyInput): string {
  const group = plan.groups.find(({ kind, id }) => kind === 'pr' && id === delivery.id);
  const preamble = withoutDirectives(group?.preamble ?? '').trim();
  const [first = ''] = preamble.split(/\n\s*\n/);
  return /^(?:\p{L}|`(?!``))/u.test(first) ? first : '';
}

function change({ task, rounds }: Built): string {
  const words = (text: string) => inert(clip(text, MAX_SUMMARY));
  // A review or the person may have had the change made in another way than its first summary says.
  const revised = rounds.findLast(
    ({ why, from, to, summary }) => (why.kind === 'review' || why.kind === 'comment') && from !== to && summary,
  )?.summary;
  const told = [
    task.summary && words(task.summary),
    revised && revised !== task.summary && `Revised: ${words(revised)}`,
  ].filter(Boolean);
  const name = `**${words(task.title)}** (${inert(`task ${task.address}${task.stale ? ', no longer in the plan' : ''}`)}, ${shortId(task.commit ?? '')})`;
  return told.length > 0 ? `${name}: ${told.join('  \n')}` : name;
}
