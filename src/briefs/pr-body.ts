import type { Plan } from '../plan/model.ts';
import { bullets, paragraphs, shortId } from '../text/words.ts';
import { describeOverride, ROLE_NAMES } from '../wording/terms.ts';
import { isUnmerged, labelOf, tasksOf } from '../workflow/delivery/deliveries.ts';
import { failingFresh } from '../workflow/delivery/fresh-check-due.ts';
import { nameOf } from '../workflow/queries.ts';
import type { Delivery, Review, Run, Task, Work } from '../workflow/state.ts';
import { wasDoneByHand } from '../workflow/task/overrides.ts';
import { inert, inertCode } from './forge-text.ts';
import { section } from './markdown.ts';

export interface BodyInput {
  run: Run;
  delivery: Delivery;
  plan: Plan;
  evidence(task: Task): Pick<Work, 'checks' | 'reviews'>;
  /** The commands that pass on the last commit. */
  verified: readonly string[];
}

/** Says what was built and how it was checked, and no more than klique knows. What needs a person comes first. */
export function pullRequestBody(input: BodyInput): string {
  const { run, delivery, plan, verified } = input;
  const tasks = tasksOf(run, delivery);
  const byTask = (pick: (task: Task) => readonly string[]) =>
    tasks.flatMap((task) => pick(task).map((text) => inert(`Task ${task.address}: ${text}`)));
  const final = delivery.final_review;
  const unverified = byTask((task) => task.unverified);
  const below = run.deliveries
    .filter((other) => delivery.stacked_on.includes(other.id) && isUnmerged(other))
    .map((other) => other.pr?.url ?? `${inert(labelOf(other))} (${inertCode(other.branch)})`);
  const name = run.name.startsWith('/') ? (run.name.split('/').at(-1) ?? '') : run.name;
  return paragraphs(
    `Built from ${inertCode(name)}${delivery.section ? `, ${inert(delivery.section)}` : ''}.${plan.goal ? ` The plan's goal: ${inert(plan.goal)}` : ''}`,
    below.length > 0 && `It builds on ${below.join(' and ')}, which should be merged first.`,
    section(
      'Overrides',
      bullets([
        ...byTask((task) => (task.skipped ? ['skipped'] : task.overrides.map(describeOverride))),
        ...(final?.verdict === 'waived' ? ['The final review was waived'] : []),
      ]),
    ),
    section('Not verified', bullets(unverified, '- [ ] ')),
    section('Tasks', ...tasks.filter((task) => task.phase === 'done').map((task) => taskPart(task, input))),
    section(
      'Checks on the last commit',
      bullets([
        ...failingFresh(delivery)
          .filter((command) => !verified.includes(command))
          .map((command) => `${inertCode(command)} **failed**, and passed when its task was committed`),
        ...verified.map((command) => `${inertCode(command)} passed`),
      ]),
      verified.length > 0 &&
        (run.settings.clean_check ? 'They ran in a fresh worktree.' : 'They were not run in a fresh worktree.'),
    ),
    section(
      "Reviewers' notes",
      bullets([
        ...byTask((task) => input.evidence(task).reviews.flatMap((review) => remarksOf(review, !review.approved))),
        ...(final ? remarksOf(final, final.verdict === 'waived') : []).map((text) => inert(`Final review: ${text}`)),
      ]),
    ),
  );
}

function remarksOf({ issues, notes }: Pick<Review, 'issues' | 'notes'>, areIssuesOpen: boolean): string[] {
  return areIssuesOpen ? [...issues.map((issue) => `left open: ${issue}`), ...notes] : notes;
}

function taskPart(task: Task, { plan, evidence }: BodyInput): string {
  const acceptance = plan.tasks.find(({ address }) => address === task.address)?.acceptance ?? [];
  const { checks, reviews } = evidence(task);
  const results = checks.map(({ command, passed }) => `${inertCode(command)} ${passed ? 'passed' : '**failed**'}`);
  const approvals = reviews.filter(({ approved }) => approved).map(({ by }) => ROLE_NAMES[by]);
  const caveat = wasDoneByHand(task) ? ['Marked done by hand, so its files may have changed since:'] : [];
  const facts = task.completed_at
    ? [
        ...(checks.length + approvals.length > 0 ? caveat : []),
        `Checks: ${results.join(', ') || 'no checks'}`,
        `Approved by: ${approvals.join(', ') || 'no reviewer'}`,
      ]
    : [
        task.commit
          ? 'Built in an earlier run, whose checks and reviews are not on record here'
          : 'Marked as done in the plan',
      ];
  return paragraphs(
    `### ${inert(nameOf(task))}${task.commit ? ` (${shortId(task.commit)})` : ''}`,
    task.summary && inert(task.summary),
    acceptance.length > 0 && `Acceptance criteria:\n${bullets(acceptance.map(inert))}`,
    facts.join('  \n'),
  );
}
