import type { Change } from '../change.ts';
import type { Action } from '../events.ts';
import type { Asking, Run, Spent } from '../state.ts';

/** A budget never ends a stage. It keeps the next agent from starting. */

export function addSpent(change: Change, { key, op, program, usd, tokens, ms }: Action & { type: 'spent' }): void {
  const { run } = change;
  const task = run.tasks.find((candidate) => candidate.key === key);
  if (!task?.work || op <= task.work.counted) return;
  task.work.counted = op;
  run.spent = { usd: run.spent.usd + (usd ?? 0), tokens: run.spent.tokens + (tokens ?? 0), ms: run.spent.ms + ms };
  const { budget } = run.settings;
  const untold = usd === null && budget.usd ? 'usd' : tokens === null && budget.tokens ? 'tokens' : null;
  if (!untold || run.unpriced.includes(program)) return;
  run.unpriced.push(program);
  change.record(task, { kind: 'unpriced', program, unit: untold });
}

/** Returns null while there is some of each budget left. */
export function budgetQuestion(run: Run): Asking | null {
  const { usd, tokens, minutes } = run.settings.budget;
  const since = (kind: keyof Spent) => run.spent[kind] - run.budget_from[kind];
  const usedUp = {
    ...(usd && since('usd') >= usd && { usd }),
    ...(tokens && since('tokens') >= tokens && { tokens }),
    ...(minutes && since('ms') >= minutes * 60_000 && { minutes }),
  };
  return Object.keys(usedUp).length > 0 ? { kind: 'budget', used_up: usedUp, spent: run.spent } : null;
}
