import { duration } from '../../text/words.ts';
import type { Asking, Change } from '../change.ts';
import type { Action } from '../events.ts';
import { asking } from '../questions/questions.ts';
import type { ActiveTask, Run, Spent } from '../state.ts';
import { nameOf } from '../wording.ts';

/** A budget never ends a stage. It keeps the next agent from starting. */

export function addSpent(change: Change, { key, op, program, usd, tokens, ms }: Action & { type: 'spent' }): void {
  const { run } = change;
  const task = run.tasks.find((candidate) => candidate.key === key);
  if (!task?.work || op <= task.work.counted) return;
  task.work.counted = op;
  run.spent = { usd: run.spent.usd + (usd ?? 0), tokens: run.spent.tokens + (tokens ?? 0), ms: run.spent.ms + ms };
  const { budget } = run.settings;
  const untold = (usd === null && budget.usd && 'its cost') || (tokens === null && budget.tokens && 'its tokens');
  if (!untold || run.unpriced.includes(program)) return;
  run.unpriced.push(program);
  change.record('warning', task, `${program} did not tell ${untold}, so the budget cannot count that.`);
}

/** Null while there is some of each budget left. */
export function budgetQuestion(run: Run, task: ActiveTask): Asking | null {
  const { usd, tokens, minutes } = run.settings.budget;
  const since = (kind: keyof Spent) => run.spent[kind] - run.budget_from[kind];
  const gone = [
    usd && since('usd') >= usd && dollars(usd),
    tokens && since('tokens') >= tokens && `${tokens} tokens`,
    minutes && since('ms') >= minutes * 60_000 && duration(minutes * 60_000),
  ].filter(Boolean);
  if (gone.length === 0) return null;
  return asking(
    'budget',
    `The budget of ${gone.join(' and ')} is spent`,
    `So far: ${describeSpent(run.spent)}.\nNext: ${nameOf(task)}`,
  );
}

export function describeBudget({ settings: { budget } }: Run): string {
  const { usd, tokens, minutes } = budget;
  return [usd && dollars(usd), tokens && `${tokens} tokens`, minutes && `${duration(minutes * 60_000)} of agents' time`]
    .filter(Boolean)
    .join(', ');
}

function describeSpent({ usd, tokens, ms }: Spent): string {
  return [usd > 0 && dollars(usd), tokens > 0 && `${tokens} tokens`, `${duration(ms)} of agents' time`]
    .filter(Boolean)
    .join(', ');
}

function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}
