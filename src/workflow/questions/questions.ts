import { count, indent, paragraphs } from '../../text/words.ts';
import type { Asking } from '../change.ts';
import type { Report } from '../events.ts';
import type { ActiveTask, CheckResult, Feedback, Question, Role, Task } from '../state.ts';
import { overridesOf } from '../task/overrides.ts';
import { checkList, listed, nameOf, ROLE_NAMES } from '../wording.ts';

export interface Choice {
  does: string;
  text?: 'required' | 'optional';
}

const STOP = { does: 'stop the run and keep the work' };

export const CHOICES: Record<Question['kind'], Record<string, Choice>> = {
  start: { yes: { does: 'go ahead' }, no: { does: 'do not run' } },
  changed: { yes: { does: 'go on with the change' }, no: { does: 'go on as was agreed before' } },
  branch: { yes: { does: 'use the proposed name' }, name: { does: 'use the name that you give', text: 'required' } },
  after_pr: {
    continue: { does: 'go on with the next section' },
    close: { does: 'end here; klique run goes on later' },
  },
  finish: {
    pr: { does: 'push the branch and open a pull request' },
    merge: { does: 'merge the branch into its base' },
    keep: { does: 'leave the work on its branch' },
  },
  fix: {
    yes: { does: 'pass it to an implementer' },
    modify: { does: 'pass it on with your own words, which win', text: 'required' },
    no: { does: 'leave it' },
  },
  blocked: {
    retry: { does: 'run the agent again on the current plan, with your words if any', text: 'optional' },
    done: { does: 'commit the work as it is, unchecked' },
    skip: { does: 'save the work, take it out, and go on to the next task' },
    stop: STOP,
  },
  advance: { yes: { does: 'run the checks' } },
  review: {
    yes: { does: 'pass the issues to the implementer' },
    modify: { does: 'pass them on with your own words, which win', text: 'required' },
    skip: { does: 'overrule this reviewer and go on' },
  },
  fix_limit: {
    retry: { does: 'allow more rounds, with your direction if you give any', text: 'optional' },
    accept: { does: 'commit the work as it is, marked as overridden' },
    defer: {
      does: "let the project's checks fail for now, or up to a task you name",
      text: 'optional',
    },
    stop: STOP,
  },
  task_gate: {
    yes: { does: 'commit and go on' },
    auto: { does: 'commit, and approve later tasks without asking' },
    comment: { does: 'send it back with your feedback', text: 'required' },
  },
  attention: { attach: { does: "open the agent's pane" } },
  base_red: { continue: { does: 'start all the same; each task still has to pass these checks' }, stop: STOP },
  budget: { continue: { does: 'allow as much again' }, stop: STOP },
  error: { retry: { does: 'try again' }, stop: STOP },
};

export function asking(kind: Question['kind'], ...parts: (string | false | null)[]): Asking {
  return { kind, text: paragraphs(...parts), choices: Object.keys(CHOICES[kind]) };
}

export function blockedQuestion(task: Task, { status, summary, issues }: Report): Asking {
  const reasons = paragraphs(summary, listed('Issues', issues));
  return asking('blocked', `${nameOf(task)} — ${status}`, reasons || 'The implementer gave no reason.');
}

export function holdQuestion(task: Task): Asking {
  const cure =
    'Settle it in the plan, and this question closes by itself. Or retry with your words, which the agents get.';
  return asking('blocked', `${nameOf(task)} — cannot start yet`, task.hold, cure);
}

export function stuckQuestion(task: Task, role: Role, what: string, screen: string): Asking {
  const seen = screen && `Its last output:\n${indent(screen, '    ')}`;
  return asking('blocked', `${nameOf(task)} — the ${ROLE_NAMES[role]} ${what}`, seen);
}

export function loginQuestion(task: Task, role: Role, what: string, screen: string): Asking {
  const { text } = stuckQuestion(task, role, what, screen);
  return asking('error', text, 'Log its CLI in, then retry. For a new key in your environment, use klique run first.');
}

export function attentionQuestion(task: Task, role: Role, what: string): Asking {
  return asking(
    'attention',
    `${nameOf(task)} — the ${ROLE_NAMES[role]} ${what}`,
    `Run "klique attach ${task.address}" and answer it there, then detach. This question closes by itself.`,
  );
}

export function advanceQuestion(task: Task): Asking {
  return asking('advance', `${nameOf(task)} — implemented, and waits for you before its checks`, task.summary);
}

export function reviewQuestion(task: Task, feedback: Feedback & { kind: 'review' }): Asking {
  return asking(
    'review',
    `Review for ${nameOf(task)} — the ${ROLE_NAMES[feedback.by]} asks for changes`,
    evidence(feedback),
  );
}

export function fixLimitQuestion(task: ActiveTask, feedback: Feedback): Asking {
  const heading = `${nameOf(task)} — still not right, at the limit of ${count(task.work.fix_rounds, 'fix round')}`;
  const question = asking('fix_limit', heading, evidence(feedback));
  const canDefer = feedback.kind === 'checks' && feedback.failed.some(({ scope }) => scope === 'project');
  return { ...question, choices: question.choices.filter((choice) => choice !== 'defer' || canDefer) };
}

export function gateQuestion(task: ActiveTask): Asking {
  const { snapshot, checks, reviews, passed, fix_summary: fixed } = task.work;
  const { files = [], file_count: fileCount = 0 } = snapshot ?? {};
  const more = fileCount > files.length ? ` and ${fileCount - files.length} more` : '';
  const overrides = overridesOf(task);
  const facts = [
    task.group,
    `Built: ${task.summary ?? 'the implementer gave no summary'}`,
    fixed && `Then fixed: ${fixed}`,
    `Files: ${fileCount > 0 ? files.join(', ') + more : 'none changed'}`,
    `Checks: ${checks.map((check) => `${check.passed ? '✓' : '✗'} ${check.command}`).join(', ') || 'no checks'}`,
    `Approved by: ${passed.map((reviewer) => ROLE_NAMES[reviewer]).join(', ') || 'no reviewer'}`,
    overrides.length > 0 && `Overridden: ${overrides.join('; ')}`,
  ];
  return asking(
    'task_gate',
    `${nameOf(task)} — approved`,
    facts.filter(Boolean).join('\n'),
    listed('Not verified; only a person can', task.unverified, '- [ ] '),
    listed('Notes (non-blocking)', [...new Set(reviews.flatMap(({ notes }) => notes))]),
    `See the change with: klique diff ${task.address}`,
  );
}

export function baseRedQuestion(failed: readonly CheckResult[]): Asking {
  return asking('base_red', "The project's checks fail before any task has run", checkList(failed));
}

export function errorQuestion(task: Task, message: string): Asking {
  return asking('error', `${nameOf(task)} — klique cannot go on`, message);
}

function evidence(feedback: Feedback): string {
  switch (feedback.kind) {
    case 'checks':
      return checkList(feedback.failed);
    case 'obstacles':
      return feedback.problems.join('\n');
    case 'review':
      return paragraphs(listed('Issues', feedback.issues), listed('Notes (non-blocking)', feedback.notes));
    case 'hook':
      return `A commit hook refuses the commit:\n${indent(feedback.tail, '    ')}`;
    case 'comment':
      return feedback.text;
  }
}
