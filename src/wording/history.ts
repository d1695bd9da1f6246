import { describeFailure } from '../errors.ts';
import { oneLine } from '../text/printable.ts';
import { shellQuote } from '../text/shell-quote.ts';
import { clockTime } from '../text/time.ts';
import { bullets, clip, count, firstLine, paragraphs, shortId, someOf } from '../text/words.ts';
import { labelOf } from '../workflow/delivery/deliveries.ts';
import { isOnlySlow } from '../workflow/delivery/fresh-check-due.ts';
import { shortNameOf } from '../workflow/queries.ts';
import { issuesOf } from '../workflow/results/agent.ts';
import { type Cases, match } from '../workflow/state/unions.ts';
import type { Entry, Fact, Flags, Report, Role, WordedEntry } from '../workflow/state.ts';
import { blockingChecks } from '../workflow/task/checks.ts';
import { describeAlert, describeTests } from './alerts.ts';
import { questionText } from './questions.ts';
import { describeUnheard } from './review.ts';
import {
  CHANGERS,
  checkList,
  describeAssignment,
  describeFreshFailure,
  describeObstacle,
  describeOverride,
  describeTrouble,
  failures,
  flakyRemark,
  listed,
  ROLE_NAMES,
  reviewersNamed,
  tasksNamed,
} from './terms.ts';
import { crowdAt, HELD_BACK } from './waits.ts';
import { describePrStatus } from './watch.ts';

type Of<K> = Fact & { kind: K };
type Words = [event: WordedEntry['event'], text: string, detail?: string | null];

const CLOSED = {
  agent_went_on: 'the agent went on',
  budget_raised: 'the budget allows more now',
  gate_is_auto: 'later tasks are approved without asking',
  settled_on_forge: 'that has been settled on the forge',
  change_undone: 'all is as was agreed again',
};
const CHOSEN = { own: '', fallback: ', as its fallback', escalated: ', for the last fix round' };
const DISCARDED = {
  skipped: 'skipped',
  reset: 'back to planned',
  removed: 'taken out, as the plan no longer asks for it',
};
const TEXT_CHANGED = {
  implementing: 'under its implementer, who gets the new text before anything is checked',
  implemented: 'after it was implemented',
  reviewed: 'after its review, so it is reviewed again',
  committed: 'after it was committed, and it is not built again. To have the change made, add a task to the plan',
};

export function describeEntry(entry: Entry): WordedEntry {
  const { seq, at, task, key } = entry;
  const [event, text, detail = null] = match<Fact, Words>(entry, wordsFor(task, key));
  return { seq, at, event, task, key, text, detail };
}

/** An entry's text for a place that names the task already. */
export function withoutTask({ task, key, text }: WordedEntry): string {
  return text.replace(`${shortNameOf({ address: task ?? '', key })}: `, '');
}

function wordsFor(address: string | null, key: string | null): Cases<Fact, Words> {
  const task = shortNameOf({ address: address ?? '', key });
  const agent = (role: Role) => `${task}: the ${ROLE_NAMES[role]}`;
  const link = (url: string | null) => (url ? `: ${url}` : '.');
  const replayed = `${task}: replayed on a newer base`;
  return {
    enqueued: () => ['run', 'Added to the queue.'],
    turn_came: () => ['run', 'Its turn in the queue has come.'],
    queue_held: (e) => ['wait', `It stands on ${e.name}, which does not go on without you.`],
    based: (e) => ['run', `Starting from ${e.base} (${shortId(e.commit)}).`],
    resumed: () => ['run', 'Resumed.'],
    flags_changed: (e) => ['run', `From now on: ${describeFlags(e.flags)}`],
    pausing: () => ['run', 'Pausing after the current stage.'],
    environment_lost: () => ['run', "Paused: the run's environment was lost, as in a reboot. klique run resumes it."],
    stopped: (e) => [
      'run',
      e.is_review
        ? 'Stopped. The review ends here.'
        : e.had_started
          ? 'Stopped. The work so far is kept.'
          : 'Not started.',
    ],
    finished: (e) => ['run', closingLine(e)],
    review_over: () => ['run', 'The review is over, and its worktree is removed.'],
    agreed: (e) => ['run', questionText(e.asking, null)],
    plan_changed: (e) => ['note', `The plan changed: ${count(e.added, 'task')} added, ${e.removed} removed.`],
    edited_under_agent: (e) => [
      'warning',
      `${e.addresses.length > 1 ? `Tasks ${someOf(e.addresses, 10)} were` : `Task ${e.addresses[0]} was`} changed or removed in the plan while an agent was at work. If that was not you, undo it.`,
    ],
    commits_found: (e) => ['note', `Found ${count(e.commits, 'finished task')} in git.`],
    unpriced: (e) => [
      'warning',
      `${e.program} did not tell its ${e.unit === 'usd' ? 'cost' : 'tokens'}, so the budget cannot count that.`,
    ],
    noted: (e) => [e.is_warning ? 'warning' : 'note', e.text],
    format_1: (e) => [e.event, e.text, e.detail],

    asked: ({ question, title }) => {
      const text = questionText(question, address === null || title === null ? null : { address, key, title });
      return ['question', `Question ${question.id}: ${firstLine(text)}`, text];
    },
    answered: (e) => ['answer', `You answered ${e.id} with ${e.choice}.`, e.text],
    answer_held: (e) => [
      'answer',
      `Your answer to ${e.id}, ${e.choice}, is held until the run gets back to it.`,
      e.text,
    ],
    answer_dropped: (e) => [
      'warning',
      `Your answer to ${e.id}, ${e.choice}, is not used: that question has changed, or no longer comes up.`,
      e.text,
    ],
    question_closed: (e) => ['answer', `Question ${e.id} is closed: ${CLOSED[e.why]}.`],
    moved: (e) => ['answer', `${task}: you chose "${e.move}"`, e.text],
    typing: (e) => [
      'note',
      `${task}: ${e.is_typing ? 'held while you type to its agent; detach to let it go on' : 'no longer held'}`,
    ],
    told_agent: (e) => ['note', `${task}: what you told its agent goes to the reviewers too`, e.text],
    visited: () => ['stage', `${task}: you attached, so its implementer is back`],
    visit_changed: (e) => ['note', `${task}: its ${e.what} changed, so it is checked and reviewed again.`],
    waived: (e) => ['note', `${agent(e.by)} is waived, and the commit will say so`],

    note_added: (e) => ['note', 'Your note goes into every later brief.', e.text],
    note_removed: (e) => ['note', 'You took a note back.', e.text],
    implementing: (e) => ['stage', `${task}: ${e.is_fix ? 'back to the implementer' : `${e.title} — implementing`}`],
    implemented: ({ report }) => {
      const said = report.summary && `: ${clip(oneLine(report.summary), 100)}`;
      return ['report', `${task}: the implementer reports complete${said}`, reportDetail(report)];
    },
    reviewing: (e) => ['stage', `${task}: with the ${reviewersNamed(e)}`],
    reviewed: ({ by, report }) => {
      if (report.status === 'approved') return ['report', `${agent(by)} approves`, reportDetail(report)];
      const issues = clip(oneLine(issuesOf(report).join('; ')), 100);
      return ['setback', `${agent(by)} asks for changes: ${issues}`, reportDetail(report)];
    },
    agent_chosen: (e) => ['note', `${agent(e.role)} is now ${e.command}${CHOSEN[e.choice]}.`],
    waiting: (e) => ['wait', `${agent(e.role)} waits until ${clockTime(e.until_ms)}: it ${e.why}.`],
    wait_over: (e) => ['stage', `${task}: the wait is over, and the ${ROLE_NAMES[e.role]} goes on`],
    restarted: ({ role, trouble }) =>
      match(trouble, {
        stuck: (e) => ['note', `${agent(role)} ${e.what}. Nudging it.`],
        limited: (e) => ['setback', `${agent(role)} ${e.what}.`, e.screen || null],
        lost: (e) => ['note', `${agent(role)} ${e.what}. Starting it again.`],
        silent: (e) => ['note', `${agent(role)} ${describeTrouble(e)}. Reminding it.`],
        tampered: ({ second }) => [
          'note',
          second
            ? `${agent(role)} or the ${ROLE_NAMES[second]} changed files, so both reviews run once more, in turn.`
            : `${agent(role)} changed files, so its review does not count and runs once more.`,
        ],
      }),
    unheard: ({ by, trouble }) => [
      'setback',
      `${agent(by)} ${describeUnheard(trouble)}.`,
      'screen' in trouble ? trouble.screen : null,
    ],
    halt_failed: (e) => ['warning', describeFailure(e)],

    base_passed: (e) => [
      'checks',
      `The base passes the project's checks.${flakyRemark(e.checks)}`,
      checkList(e.checks),
    ],
    checks_dropped: (e) => [
      'warning',
      `${task}: not among its checks, as they fail before it: ${failures(e.checks)}`,
      checkList(e.checks),
    ],
    checks_added: () => ['note', `${task} has new checks, so the checks run again.`],
    obstructed: (e) => {
      const problems = e.problems.map(describeObstacle);
      return ['setback', `${task}: ${problems[0]}`, bullets(problems)];
    },
    checked: (e) => checked(e, task),
    alerted: ({ alerts, goes_back: goesBack }) => {
      const lines = alerts.map(describeAlert);
      const more = lines.length > 1 ? ` And ${count(lines.length - 1, 'more alert')}.` : '';
      return [goesBack ? 'setback' : 'warning', `${task}: alert: ${lines[0]}${more}`, more ? bullets(lines) : null];
    },
    tree_changed: (e) => [
      'note',
      `${task}: ${CHANGERS[e.by]} after ${e.is_reviewed ? 'review' : 'the checks'}, so the checks run again.`,
    ],
    reviews_outdated: () => [
      'note',
      `${task}: these are not the files that were approved, so they are reviewed again.`,
    ],
    judged: (e) =>
      e.passed ? ['approved', `${task}: the work passes`] : ['setback', `${task}: the work does not pass`],
    text_changed: (e) => [
      e.when === 'committed' ? 'warning' : 'note',
      `${task}: its text changed ${TEXT_CHANGED[e.when]}.`,
    ],

    task_added: (e) => ['note', `${task} is added: ${e.title}`, describeAssignment(e.assignment)],
    approved: ({ title, group, summary, must_wait: mustWait }) => {
      const facts = [group, summary && clip(oneLine(summary), 120).replace(/\.$/, '')].filter(Boolean).join(', ');
      return ['approved', `${task}: ${title} — approved${facts && ` (${facts})`}.${mustWait ? '' : ' Committing.'}`];
    },
    queued: (e) => ['stage', `${task}: ready, and waits for task ${e.behind} to be committed`],
    held_back: (e) => ['wait', `${task}: waits for ${tasksNamed(e.behind)}, ${HELD_BACK[e.why]}`, e.detail],
    clashed: () => ['note', `${task}: its work conflicts with an earlier task's, so nothing is built on it for now`],
    crowded: (e) => ['wait', `${task}: waits for a place, as ${crowdAt(e.place, e.limit)}`],
    admitted: (e) => ['stage', `${task}: ${e.place === 'checks' ? 'its checks start' : 'its implementer starts'}`],
    replayed: ({ outcome, had_reviews: hadReviews }) => {
      const endings = {
        overridden: 'and is still committed on your word alone',
        same: `with the same lines${hadReviews ? ', so its reviews hold' : ''}`,
        changed: `with other lines${hadReviews ? ', so it is reviewed again' : ''}`,
      };
      return ['replay', `${replayed}, ${endings[outcome]}`];
    },
    replay_conflict: (e) => ['replay', `${replayed}, where it conflicts in ${someOf(e.paths, 5)}`],
    hook_refused: (e) => ['setback', `${task}: a commit hook refused the commit`, `${e.tail}\nLog: ${e.log}`],
    committed: (e) => {
      const overrides = e.overrides.map(describeOverride).join('; ');
      return ['commit', `${task}: committed as ${shortId(e.commit)}${overrides && ` (overridden: ${overrides})`}`];
    },
    discarded: (e) => ['stage', `${task}: ${DISCARDED[e.why]}`],
    closed_on_branch: (e) => ['note', `${task} is closed on ${e.branch}, so it is not run.`],
    skipped_as_merged: (e) => {
      const cure = e.is_extra ? '' : ' Move it to a later section, then bring it back with klique task reset.';
      return ['warning', `${task} is skipped, as ${labelOf(e.delivery)} is merged.${cure}`];
    },
    reopened: () => ['note', `${task} is reopened, as soon as no task is under way on its branch.`],
    folded: (e) => ['note', `${task}: its change of ${someOf(e.paths, 5)} is folded into task ${someOf(e.into, 10)}.`],
    not_amended: (e) => [
      'warning',
      `${e.branch} has been pushed, or holds a commit that is of no task of the plan, so task ${address} is not amended.`,
    ],
    comment_too_late: (e) => [
      'warning',
      `${task} was merged before your comment was acted on. To have that done, add a task to the plan.`,
      e.comment,
    ],
    commit_moved: (e) => ['note', `${task}: its commit on ${e.branch} is now ${shortId(e.commit)}.`],
    commit_lost: (e) => [
      'warning',
      `${task}: its commit ${shortId(e.commit)} is no longer on ${e.branch}, so it is planned again.`,
    ],
    rebased: (e) => ['note', `${task}: you moved ${e.branch}, so the task now builds on ${shortId(e.base)}.`],

    opened: (e) => ['delivery', `${e.delivery.section} — on ${e.delivery.branch}, from ${e.base}`],
    pr_found: (e) => ['delivery', `${labelOf(e.delivery)} has a pull request already${link(e.url)}`],
    pr_replaced: (e) => [
      'delivery',
      `${labelOf(e.delivery)} has a new pull request in place of the closed one${e.old ? ` (${e.old})` : ''}${link(e.url)}`,
    ],
    pr_closed: (e) => ['note', `${labelOf(e.delivery)} was closed without a merge, so its branch is left as it is.`],
    stands_on_closed: ({ delivery, closed }) => [
      'warning',
      `${labelOf(delivery)} builds on ${labelOf(closed)}, which was closed without a merge. Reopen that, or take ${closed.id} from "blockedBy" in tasks.json. Then run klique sync.`,
    ],
    stack_conflict: (e) => [
      'setback',
      `${labelOf(e.delivery)} conflicts with ${e.base} in ${someOf(e.paths, 8)}, so its tasks are replayed there.`,
    ],
    branch_moved: (e) => ['note', `You moved ${e.branch}, so it is now at ${shortId(e.tip)}.`],
    stack_outdated: (e) => [
      'warning',
      `${e.branch} is stacked on this branch and lacks that commit. A watch restacks it, as does klique sync.`,
    ],
    rewound: (e) => ['note', `${count(e.commits, 'commit')} came off ${e.branch}, to be replayed.`],
    fresh_checked: ({ branch, tip, checks, is_in_place: isInPlace }) => {
      const where = `${isInPlace ? 'On' : 'In a fresh worktree of'} ${branch} at ${shortId(tip)}`;
      const failed = failures(checks.filter(({ passed }) => !passed));
      return failed
        ? ['warning', `${where}, these fail, as you allowed or since a later commit: ${failed}`, checkList(checks)]
        : ['delivery', `${where}, ${count(checks.length, 'check')} passed.${flakyRemark(checks)}`, checkList(checks)];
    },
    fresh_failed: (e) => {
      const where = isOnlySlow(e) ? '' : ` in a fresh worktree, which lacks ${someOf(e.lacking, 5)}`;
      const text = `Checks fail on ${e.branch} at ${shortId(e.tip)}${where}: ${failures(e.failed)}`;
      return ['warning', text, describeFreshFailure(e)];
    },
    published: ({ delivery, remote, url, is_new: isNew, has_old_text: hasOldText }) => {
      if (hasOldText && !isNew) {
        const pr = delivery.section === null ? 'Its pull request' : labelOf(delivery);
        const what = `${pr} has the new commits, but klique cannot edit its description`;
        return ['delivery', `Pushed ${delivery.branch} to ${remote}. ${what}${link(url)}`];
      }
      const what = `${isNew ? 'opened' : 'updated'} ${delivery.section === null ? 'its pull request' : labelOf(delivery)}`;
      return ['delivery', `Pushed ${delivery.branch} to ${remote}, and ${what}${link(url)}`];
    },
    kept: ({ delivery }) => {
      const what = delivery.section === null ? 'the delivery' : `the delivery of ${labelOf(delivery)}`;
      return ['delivery', `There is no remote, so nothing is pushed: the branch ${delivery.branch} is ${what}.`];
    },
    merged: (e) => [
      'delivery',
      e.into ? `Merged ${e.delivery.branch} into ${e.into}.` : `${labelOf(e.delivery)} is merged.`,
    ],
    merged_unpushed: (e) => [
      'warning',
      `${e.branch} has changed since it was pushed, and the merge may lack that work.`,
    ],
    synced: (e) => [
      'delivery',
      `${labelOf(e.delivery)} is ${e.new_tip ? `now at ${shortId(e.new_tip)}` : 'unchanged'}.`,
    ],
    restacked: ({ delivery, base, tasks }) => {
      const what = tasks > 0 ? `is restacked on ${base} (${count(tasks, 'task')})` : `now builds on ${base}`;
      return ['delivery', `${labelOf(delivery)} ${what}.`];
    },
    watching: (e) => ['delivery', `Watching ${someOf(e.deliveries.map(labelOf), 10)}, until merged or closed.`],
    watch_over: ({ closed }) => [
      'run',
      closed.length > 0
        ? `No pull request is open any more. Closed without a merge: ${someOf(closed.map(labelOf), 10)}.`
        : 'Every pull request is merged.',
    ],
    pr_seen: (e) => ['delivery', `${labelOf(e.delivery)}: ${describePrStatus(e.status)}.`],
    forge_trouble: (e) =>
      e.problem
        ? ['warning', `The watch is held up: ${firstLine(e.problem)}`, e.problem.includes('\n') ? e.problem : null]
        : ['note', 'The forge answers again.'],
    unchanged: (e) => ['stage', `${task}: no change was called for, so it makes no commit`, e.said],
    replied: (e) => ['delivery', `${task}: replied on ${labelOf(e.delivery)}`],
    nothing_to_sync: () => ['delivery', 'There is no unmerged branch to bring up to date.'],
    sync_unfinished: () => ['warning', 'klique sync has not finished. Run it again.'],
  };
}

function checked(fact: Of<'checked'>, task: string): Words {
  const { tree, checks } = fact;
  const detail = `On tree ${tree}\n${checkList(checks)}`.trim();
  const [blocking, failed] = [blockingChecks(fact), checks.filter(({ passed }) => !passed)];
  if (blocking.length > 0) return ['setback', `${task}: check failed: ${failures(blocking)}`, detail];
  if (failed.length > 0) return ['checks', `${task}: deferred, and still failing: ${failures(failed)}`, detail];
  if (checks.length === 0) return ['checks', `${task}: no checks`, detail];
  // The project's checks come last, and say the most.
  const tests = checks.map(describeTests).findLast(Boolean);
  return ['checks', `${task}: ${count(checks.length, 'check')} passed${tests ? ` (${tests})` : ''}`, detail];
}

function describeFlags(flags: Flags): string {
  const typed = Object.entries(flags).map(([key, value]) => {
    const name = key.replaceAll('_', '-');
    return typeof value === 'boolean' ? `--${value ? '' : 'no-'}${name}` : `--${name} ${shellQuote(String(value))}`;
  });
  if (flags.sandbox === undefined) return typed.join(' ');
  const effect = flags.sandbox
    ? 'Whatever is at work already stays outside it, until it ends.'
    : 'Agents and checks can now do all that you can.';
  return `${typed.join(' ')}. ${effect}`;
}

function reportDetail({ summary, issues, notes, unverified }: Report): string | null {
  const lists = [listed('Issues', issues), listed('Notes', notes), listed('Unverified', unverified)];
  return paragraphs(summary, ...lists) || null;
}

function closingLine(entry: Of<'finished'>): string {
  const { built, skipped, overridden, alerted, alerted_branches: branches, closed, to_come: rest, only } = entry;
  const implemented = `${count(built, 'task')} implemented`;
  const remark =
    (alerted.length > 0 ? ` Alerts on ${tasksNamed(alerted)}.` : '') +
    (branches.length > 0 ? ` Alerts on ${someOf(branches, 10)}.` : '') +
    (overridden.length > 0 ? ` Overridden by you: ${someOf(overridden, 10)}.` : '') +
    (closed.length > 0 ? ` Not run, as tasks.json says completed: ${someOf(closed, 10)}.` : '');
  const more = rest.length > 0 && !only ? ` Still to come: ${someOf(rest.map(labelOf), 10)}. klique run goes on.` : '';
  if (skipped.length > 0) return `${implemented}, ${skipped.length} skipped: ${someOf(skipped, 10)}.${remark}${more}`;
  if (!only) return more ? `${implemented}.${remark}${more}` : `All tasks complete. ${implemented}.${remark}`;
  if (only === 'removed') return 'The task is no longer in the plan.';
  return `Task ${only.address} is complete.${remark}${only.is_last ? ' It was the last on its branch; klique run delivers that.' : ''}`;
}
