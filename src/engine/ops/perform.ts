import { closeSync } from 'node:fs';
import { basename } from 'node:path';
import { KliqueError, messageOf } from '../../errors.ts';
import { Session, sessionName } from '../../tmux/session.ts';
import type { Result } from '../../workflow/events.ts';
import type { Intent } from '../../workflow/next.ts';
import { deliveryOf, isActive } from '../../workflow/queries.ts';
import type { Engine } from '../engine.ts';
import { takeLock } from '../site.ts';
import { runAgent } from './agent.ts';
import { checkBase, checkTask } from './checks.ts';
import { commit } from './commit.ts';
import { begin, discard, halt } from './ends.ts';
import { BranchMoved } from './moved-branch.ts';
import type { Op } from './op.ts';

const OPS: Record<Intent['kind'], (op: Op) => Promise<Result | null>> = {
  begin,
  base_check: checkBase,
  agent: runAgent,
  check: checkTask,
  commit,
  discard,
  halt,
};

/** Carries out an intent. Each first takes the worktree's lock and then looks at the world, so it may run twice. */
export async function perform(engine: Engine, intent: Intent, abort: AbortSignal): Promise<void> {
  const { plan, key } = intent;
  const note = (text: string) => void engine.dispatch(plan, { type: 'noted', key, text, isWarning: false });
  const report = (result: Result) => {
    if (abort.aborted) return;
    // What happens next is decided on the plan as it is now.
    engine.reload(plan);
    engine.dispatch(plan, { type: 'result', op: intent.op, result });
  };
  const current = () => {
    const run = engine.unfinished[plan];
    const task = run?.tasks.filter(isActive).find((candidate) => candidate.key === key);
    const env = run && engine.environments.get(run.id);
    abort.throwIfAborted();
    if (!run || !task || !env) throw new Error(`The intent ${intent.kind} of ${key} has no task.`);
    return { run, task, env };
  };

  let lock: number | undefined;
  let result: Result | null;
  try {
    const waiting = current();
    const lockPath = engine.home.run(waiting.run.id, `${basename(waiting.task.work.worktree)}.lock`);
    lock = await takeLock(lockPath, waiting.run.settings.command_timeout_seconds * 1000, abort, note);
    const { run, task, env } = current();
    const { step } = task.work;
    const name = `${String(intent.op).padStart(3, '0')}-${intent.kind === 'agent' && step.kind === 'agent' ? step.role : intent.kind}`;
    result = await OPS[intent.kind]({
      home: engine.home,
      run,
      task,
      repo: run.repo,
      worktree: task.work.worktree,
      timeoutMs: run.settings.command_timeout_seconds * 1000,
      branch: deliveryOf(run, task).branch,
      env,
      session: new Session(engine.tmux, sessionName(run.id, key)),
      folder: engine.home.run(run.id, key, name),
      lock,
      abort,
      source: () => engine.sources.planOf(run),
      ensureTmux: () => engine.environments.ensureHeld(),
      otherRuns: () => engine.otherRuns(plan),
      report,
      note,
    });
  } catch (error) {
    result = resultOf(error, abort);
  } finally {
    if (lock !== undefined) closeSync(lock);
  }
  if (result) report(result);
}

function resultOf(error: unknown, abort: AbortSignal): Result {
  if (error instanceof BranchMoved) return { kind: 'rebased', base: error.tip, placements: error.placements };
  if (!abort.aborted && !(error instanceof KliqueError)) console.error(new Date().toISOString(), error);
  return { kind: 'failed', message: messageOf(error) };
}
