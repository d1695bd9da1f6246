import { existsSync } from 'node:fs';
import { CutShort, KliqueError, messageOf } from '../../errors.ts';
import { diskFullError, isOutOfSpace } from '../../store/disk-space.ts';
import { Headless } from '../../supervise/hosts/headless.ts';
import { RUN_VARIABLE } from '../../system/caller.ts';
import { Session, sessionName } from '../../system/tmux/session.ts';
import { deliveryWithId, keyOfDelivery } from '../../workflow/delivery/deliveries.ts';
import type { Result } from '../../workflow/events.ts';
import type { Intent, JobIntent, TaskIntent } from '../../workflow/next.ts';
import { isActive } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import { checkoutGit, takeLock } from '../../worktree/context.ts';
import { WorktreeLease } from '../../worktree/lease.ts';
import { allocatePort } from '../../worktree/ports.ts';
import { BranchMoved } from '../branches/moved-branch.ts';
import { freshCheck } from '../delivery/fresh-check.ts';
import { merge } from '../delivery/merge.ts';
import { open } from '../delivery/open.ts';
import { publish } from '../delivery/publish.ts';
import { record } from '../delivery/record.ts';
import { rewind } from '../delivery/rewind.ts';
import { sync } from '../delivery/sync.ts';
import type { Engine } from '../engine.ts';
import { runAgent } from '../steps/agent/run-agent.ts';
import { checkBase, checkTask } from '../steps/checks.ts';
import { commit } from '../steps/commit.ts';
import { begin, discard, halt } from '../steps/ends.ts';
import { replay } from '../steps/replay.ts';
import { DiskWatch } from './disk-watch.ts';
import { lockPathOf, type Op, type TaskOp } from './op.ts';

const MAX_REPEATS = 3;

const OPS: Record<TaskIntent['kind'], (op: TaskOp) => Promise<Result | null>> = {
  begin,
  base_check: checkBase,
  agent: runAgent,
  check: checkTask,
  replay,
  commit,
  discard,
  halt,
};

const JOBS: Record<JobIntent['kind'], (op: Op) => Promise<Result>> = {
  open,
  fresh_check: freshCheck,
  publish,
  merge,
  record,
  sync,
  rewind,
};

/** What an intent works on. Null when the run no longer has it. */
export function placeOf(run: Run, intent: Intent) {
  const task = run.tasks.filter(isActive).find(({ key }) => key === intent.key) ?? null;
  const id = intent.key === null ? run.job?.delivery : task?.delivery;
  if (id === undefined) return null;
  const delivery = deliveryWithId(run, id);
  return {
    task,
    delivery,
    key: task?.key ?? keyOfDelivery(id),
    worktree: task?.work.worktree ?? delivery.worktree,
  };
}

/** Carries out an intent. Each first takes the worktree's lock and then looks at the world, so it may run twice. */
export async function perform(
  engine: Engine,
  intent: Intent,
  abort: AbortSignal,
  given: WorktreeLease | null,
): Promise<WorktreeLease | null> {
  const { plan } = intent;
  const note = (text: string) => void engine.dispatch(plan, { type: 'noted', key: intent.key, text, isWarning: false });
  const report = (result: Result) => {
    if (abort.aborted) return;
    // What happens next is decided on the plan as it is now.
    engine.reload(plan);
    engine.dispatch(plan, { type: 'result', op: intent.op, result });
  };
  const current = () => {
    const run = engine.unfinished[plan];
    const place = run && placeOf(run, intent);
    const env = run && engine.environments.get(run.id);
    abort.throwIfAborted();
    if (!run || !place || !env) throw new Error(`The intent ${intent.kind} has nothing to work on.`);
    return { run, env, ...place };
  };

  let tenure = given;
  const letGo = async () => {
    await tenure?.release();
    tenure = null;
  };
  const room = new DiskWatch(engine, plan, abort);
  // A person who stops a run is not kept waiting.
  const needsRoom = intent.kind !== 'halt';
  const carryOut = async () => {
    if (needsRoom) await room.wait();
    const waiting = current();
    const lockPath = lockPathOf(engine.home, waiting.run, waiting.worktree);
    if (!tenure?.admits(lockPath, waiting.env)) await letGo();
    const limitMs = waiting.run.settings.command_timeout_seconds * 1000;
    tenure ??= new WorktreeLease(lockPath, await takeLock(lockPath, limitMs, abort, note), waiting.env);
    const place = current();
    const { run, task, key } = place;
    const step = task?.work.step;
    const name = `${String(intent.op).padStart(3, '0')}-${intent.kind === 'agent' && step?.kind === 'agent' ? step.role : intent.kind}`;
    const op: Op = {
      ...place,
      home: engine.home,
      repo: run.repo,
      timeoutMs: run.settings.command_timeout_seconds * 1000,
      branch: task?.work.slot?.branch ?? place.delivery.branch,
      env: {
        ...place.env,
        [RUN_VARIABLE]: run.id,
        KLIQUE_SLOT: String(task?.work.slot?.number ?? 0),
        KLIQUE_PORT: allocatePort(engine.home, place.worktree),
      },
      session: run.flags.headless
        ? new Headless(engine.home.run(run.id, key))
        : new Session(engine.tmux, sessionName(run.id, key)),
      folder: engine.home.run(run.id, key, name),
      lock: tenure.lock,
      shell: tenure.shell,
      lease: tenure,
      disk: room,
      repository: engine.repository(run.repo),
      async requireAgreed() {
        await op.repository.look(checkoutGit(op));
        if (intent.key === null) await op.repository.readAddresses(checkoutGit(op), plan);
        abort.throwIfAborted();
      },
      abort,
      source: () => engine.sources.planOf(run),
      async ensureTmux() {
        if (!(await engine.tmux.held(run.id))) await engine.environments.ensureHeld();
      },
      otherRuns: () => engine.otherRuns(plan),
      report,
      tell: (action) => void engine.dispatch(plan, action),
      note,
    };
    if (intent.key === null || intent.kind === 'commit') await op.requireAgreed();
    return intent.key === null ? JOBS[intent.kind](op) : task && OPS[intent.kind]({ ...op, task });
  };
  const hasWorktree = () => {
    const run = engine.unfinished[plan];
    return existsSync((run && placeOf(run, intent)?.worktree) ?? '');
  };

  // What came of a full disk, a dying tmux or a deleted worktree says nothing of the task, so the op runs again.
  for (let repeats = 0; ; ) {
    const hadWorktree = hasWorktree();
    let wasCutShort = false;
    const result = await carryOut().catch(async (error: unknown) => {
      // A git command of its may still be running, and only taking the lock again waits for that.
      await letGo();
      wasCutShort = error instanceof CutShort || isOutOfSpace(error) || (hadWorktree && !hasWorktree());
      return resultOf(engine, error, abort.aborted || wasCutShort);
    });
    if (abort.aborted || !result) return tenure;
    if ((needsRoom && room.fullFolder) || (wasCutShort && repeats++ < MAX_REPEATS)) continue;
    try {
      report(result);
      return tenure;
    } catch (error) {
      if (!isOutOfSpace(error)) throw error;
      await room.waitAfterRefusal();
      if (abort.aborted) return tenure;
    }
  }
}

function resultOf({ home }: Engine, error: unknown, isExpected: boolean): Result {
  if (error instanceof BranchMoved) return { kind: 'rebased', base: error.tip, placements: error.placements };
  if (isOutOfSpace(error))
    return { kind: 'failed', message: diskFullError(home.folder, 'Make room, then retry.').message };
  if (!isExpected && !(error instanceof KliqueError)) console.error(new Date().toISOString(), error);
  return { kind: 'failed', message: messageOf(error) };
}
