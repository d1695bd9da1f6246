import { oneLine } from '../text/printable.ts';
import { count, duration, indent, paragraphs, shortId, someOf } from '../text/words.ts';
import type { Asked } from '../workflow/state/question.ts';
import type { Destination, GivenWork, Overview, Remark, Settings } from '../workflow/state.ts';
import { describeQueueTerms } from './queue.ts';
import { describeGivenWork, NO_CHECKS, NO_REVIEWERS, nameOfWork, PURPOSES } from './review.ts';
import { describeSandbox } from './sandbox.ts';
import { ROLE_NAMES } from './terms.ts';
import { describeWatch } from './watch.ts';

type Row = [label: string, value: string];

const MAX_OWNERS = 3;
const USES = {
  setup: 'set-up',
  format: 'format',
  verify: 'every task',
  verify_delivery: 'every branch',
  verifier: 'verifier',
  notify: 'at a question',
  other: 'also',
};
const NO_PUSH = {
  no_remote: 'nothing is pushed: there is no remote, so the branch is the delivery',
  if_asked: 'nothing is pushed unless you ask for it at the end',
  never: 'nothing is pushed',
};

/** The start question. Commands are never shortened: a `yes` to this is what lets them run. */
export function describeOverview(overview: Overview): string {
  if (overview.review) return describeReviewToCome(overview, overview.review);
  const { plan, task_count: total, first_tasks: first, unchecked } = overview;
  const titles = first.map(({ address, title }): Row => [address, oneLine(title)]);
  if (total > first.length) titles.push(['…', `and ${total - first.length} more`]);
  return paragraphs(
    total > 0 ? `Run ${count(total, 'task')} of ${plan}` : `Deliver the finished work of ${plan}`,
    overview.asked ? describeAsked(overview.asked) : indent(table(titles)),
    table(settingRows(overview)),
    overview.watch &&
      `Then it watches the pull requests until all are merged or closed:\n${indent(describeWatch(overview.watch))}`,
    section(
      'Commands that klique will run',
      overview.commands.map(({ command, use }) => [typeof use === 'string' ? USES[use] : owners(use), command]),
    ),
    section(
      'Tasks for which the plan sets the reviews',
      overview.own_reviews.map(({ address, reviews }) => [`task ${address}`, reviews.join(', ') || 'none']),
    ),
    unchecked.length > 0 &&
      `No check covers task ${someOf(unchecked, 12)}. "verify" in .klique/config.json names the project's own tests.`,
    section(
      'Steps of the plan that push, merge or publish; klique tells the agents to leave them out',
      overview.outward.flatMap(({ address, outward }) => outward.map((step): Row => [`task ${address}`, step])),
    ),
    overview.remarks.map(describeRemark).join('\n'),
  );
}

function describeReviewToCome(overview: Overview, work: GivenWork): string {
  const uses = { ...USES, format: 'format (compared, not kept)', verify: 'check', verify_delivery: 'check' };
  const rows: Row[] = [
    ['Work', describeGivenWork(work)],
    ['Judged by', PURPOSES[work.purpose]],
    ['Where', 'on a copy, in a worktree and on a branch that klique removes at the end'],
    ['Changes', 'none: nothing is fixed, committed or pushed'],
    ...settingRows(overview).filter(([label]) => ['Agents', 'Sandbox', 'Budget', 'Alerts'].includes(label)),
  ];
  return paragraphs(
    `Review ${nameOfWork(work)}`,
    table(rows),
    section(
      'Commands that klique will run',
      overview.commands.map(({ command, use }) => [typeof use === 'string' ? uses[use] : owners(use), command]),
    ),
    overview.unchecked.length > 0 && NO_CHECKS,
    overview.agents.length === 0 && NO_REVIEWERS,
    overview.remarks.map(describeRemark).join('\n'),
  );
}

/** Every line is marked, so that none can pass for klique's own. */
function describeAsked({ text, issue }: Asked): string {
  const lead = issue && `Issue ${issue.number}, by ${issue.author}: ${issue.url}`;
  return paragraphs(
    lead,
    text.replace(/^(?=(.?))/gm, (_, first: string) => (first ? '> ' : '>')),
  );
}

export function describeRemark(remark: Remark): string {
  if (typeof remark === 'string') return remark;
  return `A push also publishes ${count(remark.commits, 'commit')} of ${remark.base} that ${remark.remote} lacks.`;
}

export function describeDestination({ remote, pr_remote: other, forge_url: url, command, is_draft }: Destination) {
  const where = (other ? ` on ${other}` : '') + (url ? ` at ${url}` : '') || ' there';
  return `push to ${remote}, and open a ${is_draft ? 'draft ' : ''}pull request${where}${command ? ` with: ${command}` : ''}`;
}

/** Each part of a budget that is not 0. `ofTime` follows the time. */
export function budgetParts({ usd, tokens, minutes }: Settings['budget'], ofTime = ''): string[] {
  const dollars = usd && `$${usd.toFixed(usd < 0.01 ? 4 : 2)}`;
  return [dollars, tokens && `${tokens} tokens`, minutes && duration(minutes * 60_000) + ofTime].flatMap(
    (part) => part || [],
  );
}

function settingRows(overview: Overview): Row[] {
  const { push, escalation } = overview;
  const approvals = count(overview.task_count, 'approval');
  const gates = {
    branch: "each section's branch name",
    after_pr: 'whether to go on after each pull request',
    gated: `${approvals}, one before each commit`,
    deferred: `${approvals}, which may wait until before the push`,
    review: 'each review that asks for changes',
    advance: 'each time that the implementer finishes',
  };
  const agents = [
    ...overview.agents.map(({ command, roles }) => `${command}  (${roles.map((role) => ROLE_NAMES[role]).join(', ')})`),
    ...overview.fallbacks.map((command) => `${command}  (at a usage limit)`),
    ...(escalation === null ? [] : [`${escalation}  (the last fix round)`]),
  ];
  const branches = overview.branches.map(
    ({ branch, base, commit }) =>
      `${branch}, from ${base}${commit ? ` (${shortId(commit)})` : ''}, in a worktree of its own`,
  );
  const lowered = overview.lowered_alerts.map(({ kind, level }) => `${kind} to "${level}"`).join(', ');
  const rows: Row[] = [
    ['Agents', agents.join('\n')],
    ['Queue', describeQueueTerms(overview)],
    ['Branch', branches.join('\n')],
    ['Push', typeof push === 'string' ? NO_PUSH[push] : `when a branch is done: ${describeDestination(push)}`],
    ['Sandbox', overview.sandbox ? describeSandbox(overview.sandbox) : ''],
    ['Effort', `about ${count(overview.agent_runs, 'agent run')}, more with fix rounds`],
    ['Budget', budgetParts(overview.budget, " of agents' time").join(', ')],
    ...paceRows(overview),
    ['Alerts', lowered && `the config lowers ${lowered}`],
    ['Gates', overview.gates.map((gate) => gates[gate]).join('; ') || 'none; klique asks only when a task is stuck'],
  ];
  return rows.filter(([, value]) => value);
}

function paceRows({ pace, forecast }: Overview): Row[] {
  if (!pace.is_fast) {
    const ways = [
      pace.parallel > 1 && `up to ${pace.parallel} side by side, where the plan declares them independent`,
      pace.look_ahead > 0 && `up to ${pace.look_ahead} ahead of a task in review`,
      forecast && `one task at a time; with --fast, an estimated ${forecast.gain} times as fast`,
    ];
    return [['Pace', ways.filter(Boolean).join('; ')]];
  }
  const fast: Row = [
    'Pace',
    `fast: up to ${count(pace.parallel, 'implementer')} at once, and a task's reviews together`,
  ];
  if (!forecast) return [fast];
  const { gain, chain, chain_length: length } = forecast;
  const links = [...chain, ...(length > chain.length ? ['…'] : [])].join(' → ');
  return [
    fast,
    ['Chain', length > 1 ? `the longest has ${length} tasks: ${links}` : 'no task needs another'],
    [
      'Gain',
      `about ${gain} times as fast as one task at a time\nan estimate: it takes implementing to last 4 reviews, and counts no fix rounds`,
    ],
  ];
}

function owners(addresses: readonly string[]): string {
  if (addresses.length > MAX_OWNERS) return count(addresses.length, 'task');
  return `${addresses.length > 1 ? 'tasks' : 'task'} ${addresses.join(', ')}`;
}

function section(heading: string, rows: Row[]): string | false {
  return rows.length > 0 && `${heading}:\n${indent(table(rows))}`;
}

function table(rows: readonly Row[]): string {
  const width = rows.reduce((widest, [label]) => Math.max(widest, label.length), 0) + 2;
  return rows
    .map(([label, value]) => label.padEnd(width) + value.replaceAll('\n', `\n${' '.repeat(width)}`))
    .join('\n');
}
