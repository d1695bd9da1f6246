import { clip } from '../../text/words.ts';
import { SPLIT_IT } from '../limits.ts';
import { CHECKLIST, errorAt, type Plan, type ReadOptions, type Warning } from '../model.ts';
import { readPlan, readSource } from '../read.ts';
import { prWarnings } from './pr-rules.ts';

/** An error means that the plan would not be built as written, or breaks the form of a PR plan. */
export interface Finding {
  line: number;
  severity: 'error' | 'warning';
  message: string;
  cure: string;
}

interface CheckOptions extends Pick<ReadOptions, 'repoName' | 'allowChecks'> {
  /** The project's own `verify` commands run after every task, so none is without a check. */
  hasProjectChecks?: boolean;
  /** The plan must have PR sections. */
  needsPrs?: boolean;
}

const ADD_CHECK =
  'Add a line such as "Run: `npm test`" or a "## Validation Commands" section, or set "verify" in the config.';

/** What is wrong with a plan, in the order of its lines. */
export function checkPlan(text: string, options: CheckOptions = {}): Finding[] {
  const { repoName, allowChecks } = options;
  const source = readSource(text, { repoName, allowChecks });
  const { plan } = source;
  if (plan.excess) return [{ line: 1, severity: 'error', message: `The plan has ${plan.excess}.`, cure: SPLIT_IT }];
  const asRun =
    plan.format === CHECKLIST ? readPlan(text, { repoName, allowChecks, unit: 'group', optional: false }) : plan;
  const tasks = asRun.tasks.length > 0 ? asRun.tasks : plan.tasks;
  return findingsOf({ ...asRun, tasks, warnings: [...plan.warnings, ...prWarnings(source)] }, options);
}

/** The findings that need no text, for a plan that a tracker has read. */
export function findingsOf({ tasks, groups, warnings }: Plan, { hasProjectChecks, needsPrs }: CheckOptions): Finding[] {
  const all: Warning[] = [...warnings];
  if (tasks.length === 0) {
    const cure =
      'Start each task with a heading such as "### Task 1: Add the parser", or list them as "- [ ]" items under "## Tasks".';
    all.push(errorAt(1, 'The document has no tasks.', cure));
  } else if (needsPrs && !groups.some(({ kind }) => kind === 'pr')) {
    const cure = 'Put the tasks under "## PR 1: Title", even if there is only one pull request.';
    all.push(errorAt(tasks[0]?.line ?? 1, 'The plan has no PR sections.', cure));
  }
  for (const { address, line, done, checks, leftOut, endsRed } of tasks) {
    const last = leftOut.at(-1);
    // The project's checks cover a task, but do not stand in for a command that its author counts on.
    if (done || endsRed || checks.length > 0 || (hasProjectChecks && !last)) continue;
    all.push({
      line,
      message: `Task ${address} has no check${hasProjectChecks ? ' of its own' : ''}${last ? `: "${clip(last.command, 80)}" is left out (${last.reason})` : ''}.`,
      cure: last ? `${ADD_CHECK} To run a left-out command all the same, list it in "allow_checks".` : ADD_CHECK,
    });
  }
  return all
    .sort((a, b) => a.line - b.line)
    .map(({ line, message, cure = 'Correct this line.', isError }) => ({
      line,
      severity: isError ? 'error' : 'warning',
      message,
      cure,
    }));
}
