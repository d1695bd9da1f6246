import { existsSync } from 'node:fs';
import { CutShort, toFailure } from '../../errors.ts';
import { diskFullError, isOutOfSpace } from '../../store/disk-space.ts';
import type { Home } from '../../store/home.ts';
import { Agent } from '../../supervise/agent.ts';
import { Headless } from '../../supervise/hosts/headless.ts';
import { LaunchLog } from '../../supervise/launch-log.ts';
import { RUN_VARIABLE } from '../../system/processes/caller.ts';
import { SECOND_SUFFIX, Session, sessionName } from '../../system/tmux/session.ts';
import { deliveryWithId, keyOfDelivery } from '../../workflow/delivery/deliveries.ts';
import type { Action, Result } from '../../workflow/events.ts';
import type { Intent, JobIntent, TaskIntent } from '../../workflow/next.ts';
import { isActive } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import { WorktreeLease } from '../../worktree/lease.ts';
import { allocatePort } from '../../worktree/ports.ts';
import { underLease, type WorktreeSpec } from '../../worktree/worktree.ts';
import { BranchMoved } from '../branches/moved-branch.ts';
import { open } from '../delivery/begin.ts';
import { freshCheck } from '../delivery/fresh-check.ts';
import { merge } from '../delivery/merge.ts';
import { publish } from '../delivery/pull-request.ts';
import { rewind } from '../delivery/rewind.ts';
import { sync } from '../delivery/sync.ts';
import { record } from '../delivery/tasks-json.ts';
import { logFault } from '../log.ts';
import { readBase } from '../queue/base.ts';
import { maskResult } from '../secrets/mask-result.ts';
import { runAgent } from '../steps/agent/run-agent.ts';
import { begin } from '../steps/begin.ts';
import { checkBase, checkTask } from '../steps/checks/checks.ts';
import { commit } from '../steps/commit.ts';
import { discard, halt } from '../steps/discard-and-halt.ts';
import { replay } from '../steps/replay.ts';
import { glanceAtPullRequest } from '../watch/glance.ts';
import { DiskWatch } from './disk-watch.ts';
import { giveWay } from './give-way.ts';
import {
  type AgentOp,
  lockPathOf,
  type Op,
  opFolderOf,
  placeInRun,
  type RunFacts,
  requireAgreed,
  sandboxOf,
  taskTag,
} from './op.ts';
import type { Runs } from './runs.ts';

const MAX_REPEATS = 3;

const OPS: Record<TaskIntent['kind'], (op: AgentOp) => Promise<Result | null>> = {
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
  base: readBase,
  open,
  fresh_check: freshCheck,
  publish,
  merge,
  record,
  sync: (op) => glanceAtPullRequest(op).then(() => sync(op)),
  rewind,
};

/** What an intent works on. Null when the run no longer has it. */
export function subjectOfIntent(run: Run, intent: Intent) {
  const task = run.tasks.filter(isActive).find(({ key }) => key === intent.key) ?? null;
  const id = intent.key === null ? run.job?.delivery : task?.delivery;
  if (id === undefined) return null;
  const delivery = deliveryWithId(run, id);
  return { task, delivery, key: task?.key ?? keyOfDelivery(id), path: task?.work.worktree ?? delivery.worktree };
}

/** Carries out an intent. Each first takes the worktree's lease and then looks at the world, so it may run twice. */
export async function perform(runs: Runs, intent: Intent, abort: AbortSignal, given: WorktreeLease | null) {
  const { plan } = intent;
  const report = (result: Result) => {
    if (abort.aborted) return;
    // What happens next is decided on the plan as it is now.
    runs.reload(plan);
    runs.dispatch(plan, { type: 'result', op: intent.op, result: maskResult(result) });
  };
  const answerTo = (request: string) => {
    const run = runs.unfinished[plan];
    const step = run && subjectOfIntent(run, intent)?.task?.work.step;
    return step?.kind === 'agent' && step.answer?.request === request ? step.answer : undefined;
  };
  let lease = given;
  const letGo = async () => {
    await lease?.release();
    lease = null;
  };
  const disk = new DiskWatch(runs, plan, abort);
  // A person who stops a run is not kept waiting.
  const needsSpace = intent.kind !== 'halt';

  const carryOut = async () => {
    if (needsSpace) await disk.wait();
    await giveWay(runs, intent, abort);
    const { facts, spec, env } = readIntent(runs, intent, abort);
    const lockPath = lockPathOf(runs.home, facts.run.id, spec.path);
    if (lease?.path !== lockPath || lease.env !== env) await letGo();
    lease ??= await WorktreeLease.take(lockPath, { ...spec, env });
    // The wait for the lease may have been long, so the run is read again.
    const op = opFor(runs, readIntent(runs, intent, abort), lease);
    if (intent.key === null || intent.kind === 'commit') await requireAgreed(op);
    return intent.key === null
      ? JOBS[intent.kind](op)
      : op.task && OPS[intent.kind]({ ...op, task: op.task, disk, report, answerTo });
  };
  const hasWorktree = () => {
    const run = runs.unfinished[plan];
    return existsSync((run && subjectOfIntent(run, intent)?.path) ?? '');
  };

  // What came of a full disk, a dying tmux or a deleted worktree says nothing of the task, so the op runs again.
  for (let repeats = 0; ; ) {
    const hadWorktree = hasWorktree();
    let wasCutShort = false;
    const result = await carryOut().catch(async (error: unknown) => {
      // A git command of its may still be running, and only taking the lock again waits for that.
      await letGo();
      wasCutShort = error instanceof CutShort || isOutOfSpace(error) || (hadWorktree && !hasWorktree());
      return resultOfError(runs.home, error, abort.aborted || wasCutShort);
    });
    if (abort.aborted || !result) return lease;
    if ((needsSpace && disk.fullFolder) || (wasCutShort && repeats++ < MAX_REPEATS)) continue;
    try {
      report(result);
      return lease;
    } catch (error) {
      if (!isOutOfSpace(error)) throw error;
      await disk.waitAfterRefusal();
      if (abort.aborted) return lease;
    }
  }
}

function readIntent(runs: Runs, intent: Intent, abort: AbortSignal) {
  const { home } = runs;
  const { plan } = intent;
  const run = runs.unfinished[plan];
  const subject = run && subjectOfIntent(run, intent);
  const env = run && runs.environments.get(run.id);
  abort.throwIfAborted();
  if (!run || !subject || !env) throw new Error(`The intent ${intent.kind} has nothing to work on.`);
  const { path, ...whose } = subject;
  const { slot, step } = whose.task?.work ?? {};
  const name = intent.kind === 'agent' && step?.kind === 'agent' ? step.role : intent.kind;
  const source = () => runs.sources.planOf(run);
  const facts: RunFacts = { ...whose, home, plan, run, source, otherRuns: () => runs.otherRuns(plan) };
  const spec: WorktreeSpec = {
    ...placeInRun(run, path, slot?.branch ?? whose.delivery.branch),
    repo: run.repo,
    env: {
      ...env,
      [RUN_VARIABLE]: run.id,
      KLIQUE_SLOT: String(slot?.number ?? 0),
      KLIQUE_PORT: allocatePort(home, path),
    },
    folder: opFolderOf(home, run.id, whose.key, intent.op, name),
    timeoutMs: run.settings.command_timeout_seconds * 1000,
    abort,
    sandbox: sandboxOf(home, run),
    note: (text) => runs.note(plan, text, false, intent.key),
  };
  return { facts, spec, env };
}

function opFor(runs: Runs, { facts, spec }: ReturnType<typeof readIntent>, lease: WorktreeLease): Op {
  const { home, plan, run, key, task } = facts;
  const { environments } = runs;
  const worktree = underLease(spec, lease);
  const folder = home.run(run.id, key);
  const agentIn = (suffix: string) =>
    new Agent({
      host: run.flags.headless
        ? new Headless(folder, `headless${suffix}`)
        : new Session(environments.tmux, sessionName(run.id, key + suffix)),
      runner: worktree.runner,
      folder,
      tag: taskTag(facts),
      bin: home.bin,
      log: new LaunchLog(home.run(run.id)),
      async readyHost(pane) {
        if (!pane && !(await environments.tmux.keptEnvironment(run.id))) await environments.ensureInTmux();
      },
    });
  const warn = (text: string) => runs.note(plan, text, true, task?.key);
  const tell = (action: Action) => void runs.dispatch(plan, action);
  const [agent, second] = [agentIn(''), agentIn(SECOND_SUFFIX)];
  return { ...facts, worktree, agent, second, repository: runs.repository(run.repo), note: spec.note, warn, tell };
}

function resultOfError(home: Home, error: unknown, isExpected: boolean): Result {
  if (error instanceof BranchMoved) return { kind: 'rebased', base: error.tip, placements: error.placements };
  if (isOutOfSpace(error))
    return { kind: 'failed', ...toFailure(diskFullError(home.folder, 'Make room, then retry.')) };
  if (!isExpected) logFault('Working on a run', error);
  return { kind: 'failed', ...toFailure(error) };
}
