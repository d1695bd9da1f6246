import { parseScript, type Statement } from '../../text/shell-script.ts';
import type { ReadOptions, Task } from '../model.ts';
import type { Passage } from '../task/steps.ts';
import * as words from '../vocabulary.ts';
import { applyAllowList, holdsRunner, type Position, positionAfter, startingAt } from './allow-list.ts';
import { type Expectation, expectationOf, saysRed } from './expectation.ts';
import type { RunLine } from './run-lines.ts';

interface Candidate {
  /** The command as the plan writes it. */
  written: string;
  /** The command as it would run, after repairs. */
  command: string;
  reason: string | null;
  /** For a command that runs tests or a build: whether it is meant to fail. */
  red: boolean | null;
}

const REASONS: Partial<Record<Expectation, string>> = {
  fails: 'expected to fail',
  manual: 'a manual step',
  online: 'reaches a live service',
  hedged: 'the plan does not say that it must pass',
};
/** Leaving one of these out cannot change the result of the commands after it. */
const ONLY_LOOKS = /^(?:echo|printf|ls|cat|pwd|wc|grep|rg|set -[euo]\w*|git (?:status|diff|log|show|add))(?: |$)/;
const ELSEWHERE =
  /\b(?:in|from|inside|under) (?:the )?(?:`[^`]{1,80}\/`|`?[\w./-]{1,80}`? (?:dir|folder))|\bfrom `[\w./-]{1,80}`/i;
const RUNS = /\b(?:run|rerun|verify|confirm)\b/i;
const RED_TESTS = /\b(?:tests?|they|it) (?:\w+ ){0,2}(?:fail|red\b)/i;
const TURNS_GREEN = new RegExp(
  `^(?:implement|fix|make)\\b|\\b(?:implementation|pass(?:es)?|green)\\b|实现|實作|実装|구현|${words.PASSES}`,
  'i',
);

/** Sorts the commands that a task tells its reader to run into checks and the rest. */
export function checksOf(
  passages: readonly Passage[],
  options: ReadOptions,
): Pick<Task, 'checks' | 'leftOut' | 'endsRed'> {
  // The last mention of a command decides, since checks run when the task is over.
  const byCommand = new Map<string, Candidate>();
  let endsRed = false;
  for (const { title, runs, expected, isNamed } of passages) {
    if (!isNamed && runs.length === 0 && !endsRed && !RED_TESTS.test(title)) continue;
    // A step may say what happens without giving a command.
    const stated = expectationOf(title, expected, '');
    const isAboutTests = isNamed || RED_TESTS.test(title);
    if (stated === 'fails' && saysRed(title) && RUNS.test(title) && isAboutTests) endsRed = true;
    else if (stated !== 'fails' && (TURNS_GREEN.test(title) || (stated === 'passes' && RUNS.test(title))))
      endsRed = false;
    for (const run of runs) {
      for (const candidate of candidatesOf(run, title, options)) {
        if (isAboutTests || !saysRed(title)) endsRed = candidate.red ?? endsRed;
        const earlier = byCommand.get(candidate.command);
        if (earlier?.reason === null && !candidate.red) continue;
        if (earlier?.reason) byCommand.delete(candidate.command);
        byCommand.set(candidate.command, candidate);
      }
    }
  }
  const checks: string[] = [];
  const leftOut: Task['leftOut'] = [];
  for (const { written, command, reason } of byCommand.values()) {
    if (reason === null) checks.push(command);
    else leftOut.push({ command: written, reason });
  }
  return { checks, leftOut, endsRed };
}

function candidatesOf(run: RunLine, title: string, options: ReadOptions): Candidate[] {
  const { repoName, allowChecks = [], folder: home = '' } = options;
  if (allowChecks.includes(run.script)) return [{ written: run.script, command: run.script, reason: null, red: false }];
  const candidates: Candidate[] = [];
  let obstacle = ELSEWHERE.test(run.remark.slice(0, 400)) ? 'its folder is given only in prose' : null;
  const atHome: Position = { home, folder: '', isRooted: false };
  let here = atHome;
  let movedInPassing = false;
  for (const { statement, comments } of withComments(parseScript(run.script))) {
    // Authors write `cd a && x` and `cd b && y` on two lines, and mean both from the root.
    if (movedInPassing && /^cd (?!\.\.)/.test(statement.text)) here = atHome;
    const verdict = applyAllowList(statement, here, repoName);
    const command = 'command' in verdict ? verdict.command : statement.text;
    const verifies = ('command' in verdict && command !== '') || holdsRunner(statement);
    if (command !== '') {
      const { folder } = here;
      const written = 'command' in verdict || folder === '' ? statement.text : `cd ${folder} && ${statement.text}`;
      const expectation = expectationOf(title, run.expected, `${comments} ${run.remark.slice(0, 400)}`);
      const reason = REASONS[expectation] ?? ('reason' in verdict ? verdict.reason : obstacle);
      const allowed = allowChecks.includes(written);
      const red = verifies ? expectation === 'fails' && !allowed : null;
      candidates.push({
        written,
        command: 'command' in verdict ? command : startingAt({ ...here, folder: '' }, written),
        reason: allowed ? null : reason,
        red,
      });
      if ('reason' in verdict && !allowed && !verifies && !ONLY_LOOKS.test(statement.text)) {
        obstacle ??= 'follows a command that is left out';
      }
    }
    for (const part of statement.parts.filter((part) => part.words[0] === 'cd')) {
      const next = positionAfter(part, here, repoName);
      if (next === null) obstacle ??= 'runs in a folder outside the worktree';
      here = next ?? atHome;
      movedInPassing = statement.parts.length > 1;
    }
  }
  return candidates;
}

/** A comment line belongs to the command below it, unless it states the result of the one above. */
function withComments(statements: Statement[]): { statement: Statement; comments: string }[] {
  const commands: { statement: Statement; comments: string }[] = [];
  let pending = '';
  for (const statement of statements) {
    const above = commands.at(-1);
    if (statement.parts.length > 0) {
      commands.push({ statement, comments: `${statement.comment} ${pending}` });
      pending = '';
    } else if (above && /^(?:expect|should|→|=>)/i.test(statement.comment)) above.comments += ` ${statement.comment}`;
    else pending = statement.comment;
  }
  return commands;
}
