import { describeFailure } from '../errors.ts';
import { oneLine } from '../text/printable.ts';
import { count, duration, firstLine, indent, paragraphs, someOf } from '../text/words.ts';
import { labelOf } from '../workflow/delivery/deliveries.ts';
import { isInstalled, isOnlySlow } from '../workflow/delivery/fresh-check-due.ts';
import { nameOf, type OpenQuestion } from '../workflow/queries.ts';
import { offeredChoices, takesMessage } from '../workflow/questions/choices.ts';
import { MAX_REMINDERS } from '../workflow/results/agent.ts';
import { match } from '../workflow/state/unions.ts';
import type { Asking, Feedback, Job, Role, Task, Trouble, WordedQuestion } from '../workflow/state.ts';
import { alertList, describeAlert, describeTests } from './alerts.ts';
import { BARE, commandFor, type Spelling } from './commands.ts';
import { budgetParts, describeDestination, describeOverview, describeRemark } from './overview.ts';
import {
  CHANGERS,
  checkList,
  describeFreshFailure,
  describeObstacle,
  describeOverride,
  describeTrouble,
  listed,
  ROLE_NAMES,
  START_AGAIN,
  whoAsks,
} from './terms.ts';
import { DOUBTS, describeWatch } from './watch.ts';

type Of<K> = Asking & { kind: K };
/** A history entry has no `carried`. */
type Subject = Pick<Task, 'address' | 'title'> & { key?: string | null; carried?: Task['carried'] };
type Paragraphs = (string | false | null)[];

const JOB_FAILURES: Record<Job['kind'], string> = {
  open: 'cannot be started',
  fresh_check: 'cannot be checked',
  publish: 'cannot be delivered',
  merge: 'cannot be merged',
  record: 'cannot be marked completed',
  rewind: 'cannot be reopened',
  base: 'has nothing to start from',
  sync: 'cannot be brought up to date',
};

export function describeQuestion(question: OpenQuestion): WordedQuestion {
  return spellQuestion(question, BARE);
}

export function spellQuestion(question: OpenQuestion, spelling: Spelling): WordedQuestion {
  const { id, kind, task } = question;
  const text = questionText(question, task, spelling);
  const labels = 'request' in question && question.request.options.map(({ choice, label }) => [choice, label]);
  return {
    id,
    kind,
    text,
    choices: offeredChoices(question),
    ...(takesMessage(question) && { takes_message: true }),
    ...(labels && { labels: Object.fromEntries(labels) }),
  };
}

/** `task` is null for a question about the run or a delivery. */
export function questionText(question: Asking | WordedQuestion, task: Subject | null, spelling = BARE): string {
  if ('text' in question) return question.text;
  const [name, address] = task ? [nameOf(task), task.address] : ['', ''];
  const command = (verb: string) => commandFor(spelling, verb, address);
  // Where no plan has to be named, no other question is in the way either.
  const id = 'id' in question && spelling.plan !== null ? ` ${question.id}` : '';
  const parts: Paragraphs = match(question, {
    start: ({ cause }) =>
      match(cause, {
        run: (overview): Paragraphs => [describeOverview(overview)],
        new_commands: ({ commands }) => [
          'The plan, the config or -p changed, and klique would now also run:',
          indent(commands.join('\n')),
        ],
        watch: ({ plan, of, terms, commands }) => [
          `Watch the pull requests of ${plan} until all are merged or closed`,
          indent(of.map(({ section, branch }) => oneLine(section ?? branch)).join('\n')),
          describeWatch(terms),
          `Commands that klique may run:\n${indent(commands.join('\n'))}`,
        ],
      }),
    changed: ({ edits, in_git: inGit, commands }) => [
      'Something that you agreed to has changed. Is this what you want?',
      listed('In the plan or the config, and not in force yet', edits),
      listed('In the repository, perhaps by an agent or a check', inGit),
      inGit.length > 0 &&
        'Nothing is checked, committed or pushed until you answer. With "no", klique puts back what it can.',
      commands.length > 0 && `With "yes", klique would also run:\n${indent(commands.join('\n'))}`,
    ],
    branch: ({ of, problem, base, task_count: tasks }) => [
      `What branch name for ${of.section}?`,
      problem,
      `Proposed: ${of.branch}\nIt starts from ${base}, and gets ${count(tasks, 'task')}.`,
    ],
    after_pr: ({ of, pr, to_come: rest }) => [
      `${labelOf(of)} ${pr ? `is open${pr.url ? `: ${pr.url}` : ''}` : `is on ${of.branch}`}`,
      listed('Still to come', rest.map(oneLine)),
    ],
    finish,
    fix: ({ of, feedback, doubt }) => [
      `Feedback on ${labelOf(of)}. ${doubt ? DOUBTS[doubt] : 'Other people wrote it, and no agent has seen it yet'}`,
      indent(feedback),
      `A yes makes it one more task on ${of.branch}, which is checked, reviewed, committed and pushed.`,
    ],
    blocked: ({ cause }) => blocked(cause, name),
    advance: ({ summary }) => [`${name} — implemented, and waits for you before its checks`, summary],
    review: (review) => [
      `${review.by === 'final-reviewer' && task?.key ? '' : 'Review for '}${name} — the ${whoAsks(review)} for changes`,
      evidence(review),
    ],
    fix_limit: ({ rounds, feedback, alerts }) => [
      `${name} — still not right, at the limit of ${count(rounds, 'fix round')}`,
      alertList(alerts),
      evidence(feedback),
    ],
    alert: ({ alerts, of }) => [
      `${of ? labelOf(of) : name} — held up by ${count(alerts.length, 'alert')}`,
      alertList(alerts),
      of
        ? `Nothing of ${of.branch} is pushed or merged until you answer. To keep a secret out, rewrite its commit, then retry.`
        : `Nothing is committed until you answer. See the change with: ${command('diff')}`,
    ],
    task_gate: (gate) => taskGate(gate, name, command('diff'), Boolean(task?.carried)),
    attention: ({ role, what }) => [
      `${name} — the ${ROLE_NAMES[role]} ${what}`,
      `Run "${command('attach')}" and answer it there, then detach. This question closes by itself.`,
    ],
    permission: ({ role, request: { action, subject } }) => {
      const asks = `${name} — the ${ROLE_NAMES[role]} asks for permission ${oneLine(action)}:`;
      return /^.{0,120}$/.test(subject) ? [`${asks} ${subject}`] : [asks, indent(subject)];
    },
    base_red: ({ failed }) => ["The project's checks fail before any task has run", checkList(failed), START_AGAIN],
    budget: ({ used_up: usedUp, spent }) => [
      `The budget of ${budgetParts(usedUp).join(' and ')} is spent`,
      `So far: ${[...budgetParts(spent), duration(spent.ms)].join(', ')} of agents' time.\nNext: ${name}`,
    ],
    error: ({ cause }) => error(cause, name, address, id, spelling),
  });
  return paragraphs(...parts);
}

function finish(question: Of<'finish'>): Paragraphs {
  const { plan, built, branch, base, destination } = question;
  const ofTask = (address: string, texts: string[]) => texts.map((text) => `Task ${address}: ${text}`);
  const overridden = question.overridden.flatMap((task) => ofTask(task.address, task.overrides.map(describeOverride)));
  const unverified = question.unverified.flatMap((task) => ofTask(task.address, task.unverified));
  const pr = destination ? describeDestination(destination) : 'leave the work on its branch, as there is no remote';
  return [
    `${plan} is built: ${count(built, 'task')} on ${branch}`,
    listed(
      'Alerts',
      question.alerted.flatMap((task) => ofTask(task.address, task.alerts.map(describeAlert))),
    ),
    listed('Skipped', question.skipped.map(nameOf)),
    listed('Overridden', overridden),
    listed('Not verified; only a person can', unverified, '- [ ] '),
    listed('Failing in a fresh worktree', question.failing),
    listed("The final reviewer's notes", question.notes),
    `"pr" would ${pr}\n"merge" would merge into your ${base}, and push nothing`,
    question.remarks.map(describeRemark).join('\n'),
  ];
}

function blocked(cause: Of<'blocked'>['cause'], name: string): Paragraphs {
  return match(cause, {
    plan: ({ reason }) => [
      `${name} — cannot start yet`,
      reason,
      'Settle it in the plan, and this question closes by itself. Or retry with your words, which the agents get.',
    ],
    report: ({ status, summary, issues }) => [
      `${name} — ${status}`,
      paragraphs(summary, listed('Issues', issues)) || 'The implementer gave no reason.',
    ],
    agent: ({ role, trouble }) => agentTrouble(name, role, trouble),
  });
}

function agentTrouble(name: string, role: Role, trouble: Trouble): Paragraphs {
  const who = `${name} — the ${ROLE_NAMES[role]}`;
  if (trouble.kind === 'tampered') return [`${who} changed files in two reviews, so neither counts`];
  if (!('screen' in trouble)) return [`${who} ${describeTrouble(trouble)}, ${MAX_REMINDERS + 1} times`];
  return [
    `${who} ${trouble.what}${trouble.kind === 'limited' ? ', and waiting has not helped' : ''}`,
    trouble.screen && `Its last output:\n${indent(trouble.screen, '    ')}`,
  ];
}

function taskGate(gate: Of<'task_gate'>, name: string, diff: string, isOffBranch: boolean): Paragraphs {
  const { files, file_count: fileCount, overrides } = gate;
  const more = fileCount > files.length ? ` and ${fileCount - files.length} more` : '';
  const checks = gate.checks.map((check) => {
    const tests = describeTests(check);
    return `${check.passed ? '✓' : '✗'} ${check.command}${tests ? ` (${tests})` : ''}`;
  });
  const facts = [
    gate.group,
    `Built: ${gate.summary ?? 'the implementer gave no summary'}`,
    gate.fix_summary && gate.fix_summary !== gate.summary && `Then fixed: ${gate.fix_summary}`,
    `Files: ${fileCount > 0 ? files.join(', ') + more : 'none changed'}`,
    `Checks: ${checks.join(', ') || 'no checks'}`,
    `Approved by: ${gate.approved_by.map((reviewer) => ROLE_NAMES[reviewer]).join(', ') || 'no reviewer'}`,
    overrides.length > 0 && `Overridden: ${overrides.map(describeOverride).join('; ')}`,
  ];
  const deferred = isOffBranch
    ? 'waits for your approval, and is off its branch until it is replayed'
    : 'committed, and waits for your approval';
  return [
    `${name} — ${gate.is_committed ? deferred : 'approved'}`,
    alertList(gate.alerts),
    facts.filter(Boolean).join('\n'),
    listed('Not verified; only a person can', gate.unverified, '- [ ] '),
    listed('Notes (non-blocking)', gate.notes),
    `See the change with: ${diff}`,
  ];
}

function error(cause: Of<'error'>['cause'], name: string, address: string, id: string, spelling: Spelling): Paragraphs {
  const heading = `${name} — klique cannot go on`;
  return match(cause, {
    step: (failure) => [heading, describeFailure(failure)],
    job: (failure) => [`${labelOf(failure.of)} ${JOB_FAILURES[failure.job]}`, describeFailure(failure)],
    login: ({ role, what, screen }) => [
      ...agentTrouble(name, role, { kind: 'stuck', what, screen }),
      'Log its CLI in, then retry. For a new key in your environment, use klique run first.',
    ],
    message_refused: ({ message, tail, is_planned: isPlanned }) => [
      heading,
      `A hook refused the commit's message, "${firstLine(message)}":\n${indent(tail, '    ')}`,
      `Give one that it accepts: klique answer${id} retry --text "MESSAGE"\n${
        isPlanned
          ? 'To replace all of the plan\'s messages, set "commit_style": "impl" and a "commit_template" such as "{type}: {subject}" in .klique/config.json, then retry.'
          : 'Later tasks with no message in the plan then follow its form. To settle that for every run, set "commit_template" in .klique/config.json, such as "{type}: {subject}", then retry.'
      }`,
    ],
    hook_refused: ({ tail }) => [heading, `A commit hook refused the commit, and klique never skips hooks:\n${tail}`],
    keeps_changing: ({ by }) => [
      heading,
      `${CHANGERS[by]} again each time that they had been checked.\nMake whatever changes them stop, or commit them unchecked with: ${commandFor(spelling, 'task done', address)}`,
    ],
    fresh_check: ({ of, failure, has_setup: hasSetup }) => {
      const isBare = !hasSetup && !failure.is_in_place;
      const needed = someOf(failure.lacking.filter(isInstalled), 3) || (isBare && 'something installed');
      const [problem, wayOut] = isOnlySlow(failure)
        ? ['does not pass its slow checks', 'To go on without a check, take it out of "verify_delivery" first.']
        : ['does not pass in a fresh worktree', '"clean_check": false in the config turns this check off.'];
      const cures = [
        needed && `If they need ${needed}, add its command to "setup" in the config, then retry.`,
        `${needed ? 'Or have' : 'Have'} an agent mend it: ${commandFor(spelling, 'fix', ...(of.section === null ? [] : [of.id]))} --text "..."`,
        `Or commit a fix yourself on ${of.branch}, then retry. ${wayOut}`,
      ];
      return [`${labelOf(of)} ${problem}`, describeFreshFailure(failure), cures.filter(Boolean).join('\n')];
    },
  });
}

function evidence(feedback: Feedback): string {
  return match(feedback, {
    checks: ({ failed }) => checkList(failed),
    obstacles: ({ problems }) => problems.map(describeObstacle).join('\n'),
    review: ({ issues, notes }) => paragraphs(listed('Issues', issues), listed('Notes (non-blocking)', notes)),
    alerts: ({ alerts }) => alertList(alerts),
    hook: ({ tail }) => `A commit hook refuses the commit:\n${indent(tail, '    ')}`,
    comment: ({ text }) => text,
  });
}
