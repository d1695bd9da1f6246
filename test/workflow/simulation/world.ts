import { readOverride } from '../../../src/store/format-1/overrides.ts';
import { describeOverride } from '../../../src/wording/terms.ts';
import { deliveryOf } from '../../../src/workflow/delivery/deliveries.ts';
import type { AgentObservation, AgentStatus, Report, Result } from '../../../src/workflow/events.ts';
import type { Intent } from '../../../src/workflow/next.ts';
import { visitOf } from '../../../src/workflow/queries.ts';
import type { ActiveTask, AgentStep, Role, Run } from '../../../src/workflow/state.ts';
import { alertsFrom, stopping } from '../../../src/workflow/task/alerts.ts';
import { type Check, checksOf, projectChecks } from '../../../src/workflow/task/checks.ts';
import { overridesOf } from '../../../src/workflow/task/overrides.ts';
import { agentOf } from '../../../src/workflow/task/roles.ts';
import { checkResult } from '../facts.ts';
import type { AlertLedger } from './alert-ledger.ts';
import { Bases } from './bases.ts';
import { isExtra, soulOf } from './checkout.ts';
import type { Ledger } from './ledger.ts';
import type { Order } from './order.ts';
import type { Random } from './random.ts';
import { RealNeeds } from './real-needs.ts';
import { authorOf, Branch, type Commit, changeIn, idOf, originalOf, type Tree, type Worktree } from './repository.ts';
import { Signs } from './signs.ts';
import { Slots } from './slots.ts';

const FAULTS = [
  'op',
  'job',
  'agent',
  'check',
  'review',
  'tamper',
  'hook refuses',
  'hook edits',
  'false needs',
  'second reviewer',
  'clash',
  'conflict',
  'other lines',
] as const;
type Fault = (typeof FAULTS)[number];

export interface Agent {
  role: Role;
  soul: string;
  worktree: Worktree;
  /** The task's change when it started. */
  change: Tree;
  standing: AgentStatus;
  held: boolean;
  typed: string[];
  hasTampered: boolean;
  isVisit: boolean;
  /** The reviewer who reads the same files meanwhile, with its report once it has given one. */
  second?: { role: Role; report?: Report };
  /** The workflow has heard the report of its latest turn. */
  hasReported?: boolean;
  /** The person has ended its stage. */
  isDismissed?: boolean;
}

/** Carries out intents as the engine's ops do, on branches and agents that outlive a crash. */
export class World {
  /** By delivery. */
  readonly branches = new Map<string, Branch>();
  /** By op. */
  readonly agents = new Map<number, Agent>();
  /** Every edit that was ever made. */
  edits: string[] = [];
  private dialogs = 0;
  readonly saved = new Set<string>();
  readonly slots = new Slots(this);
  readonly bases = new Bases(this);
  /** Each check that has passed, as `tree command`. */
  readonly passed = new Set<string>();
  /** Where an agent has left a process that is yet to write. */
  readonly strays: Worktree[] = [];
  isCalm = false;
  nowMs = 0;
  private readonly rates: Map<Fault, number>;
  private readonly commits = new Map<string, Commit>();
  private readonly alertTrailers = new Map<string, string>();
  private readonly signs: Signs;
  private readonly needs: RealNeeds;
  private serial = 0;

  constructor(
    private readonly random: Random,
    private readonly ledger: Ledger,
    private readonly alerts: AlertLedger,
    order: Order,
    isConcurrent: boolean,
  ) {
    this.needs = new RealNeeds(random, this, order);
    this.signs = new Signs(random);
    this.rates = new Map(FAULTS.map((fault) => [fault, random.pick([0, 0.1, 0.3]) / (fault === 'op' ? 4 : 1)]));
    // Tasks meet each other only in a run that gets somewhere.
    if (isConcurrent) for (const fault of FAULTS.slice(0, -4)) this.rates.set(fault, (this.rates.get(fault) ?? 0) / 2);
    // Only a fault that never goes away shows whether a loop ends.
    if (random.chance(isConcurrent ? 0.15 : 0.4)) this.rates.set(random.pick(FAULTS), 1);
  }

  perform({ kind }: Intent, run: Run, task: ActiveTask): Result {
    // Replays are few, so they get more chances to fail.
    if (this.strikes('op') || (kind === 'replay' && this.strikes('job')))
      return { kind: 'failed', problem: 'git failed.', cure: '' };
    const name = task.delivery;
    const branch = this.branchOf(name);
    if (branch.name === null && kind === 'begin') {
      this.ledger.ran(run.settings.setup);
      branch.name = deliveryOf(run, task).branch;
    }
    const { step, base, slot } = task.work;
    if (kind === 'agent' && step.kind === 'agent') return this.watch(run, task, step, branch);
    const worktree = this.slots.open(task);
    switch (kind) {
      case 'begin': {
        const made = slot ? this.slots.begin(run, task, branch) : branch.tip;
        if (typeof made !== 'string') return made;
        return {
          kind: 'begun',
          base: made,
          placements: slot ? [] : branch.placements(run, task.delivery),
          closed: run.tasks
            .filter((one) => one.delivery === name && branch.closed.has(soulOf(one)))
            .map(({ key }) => key),
        };
      }
      case 'base_check':
        return {
          kind: 'base_checked',
          checks: this.runChecks(
            task.extra ? task.checks.map((command) => ({ command, scope: 'task' })) : projectChecks(run),
          ),
        };
      case 'check':
        return this.check(run, task, branch);
      case 'commit':
        return this.commit(run, task, branch);
      case 'replay':
        return this.slots.replay(run, task, branch);
      case 'discard':
        if (base) {
          this.slots.takeOff(task, branch);
          worktree.rollBack(this.treeAt(base));
        }
        return { kind: 'discarded' };
      default:
        this.loseAgents(soulOf(task));
        return { kind: 'halted' };
    }
  }

  branchOf(id: string): Branch {
    const branch = this.branches.get(id) ?? new Branch(this.saved);
    this.branches.set(id, branch);
    return branch;
  }

  commitWithId(id: string): Commit {
    return this.commits.get(originalOf(id)) as Commit;
  }

  /** The commits up to this one, the oldest first, under the ids that they had then. */
  historyOf(tip: string | null): string[] {
    const commit = tip && this.commitWithId(tip);
    if (!commit) return [];
    const rewrites = tip.slice(originalOf(tip).length);
    return [...commit.ancestors.map((id) => id + rewrites), tip];
  }

  treeAt(commit: string): Tree {
    return this.bases.treeAt(commit) ?? this.commitWithId(commit)?.tree ?? [];
  }

  /** A new run starts from today's trunk, so a merged branch is no longer its delivery's. */
  forgetRun(): void {
    this.agents.clear();
    this.slots.forgetRun();
    this.edits = this.edits.filter((edit) => !isExtra(authorOf(edit)));
    for (const [id, branch] of [...this.branches]) {
      for (const commit of branch.commits) if (isExtra(commit.soul)) commit.soul = 'earlier';
      if (!branch.isInTrunk && branch.pr?.state !== 'merged') continue;
      this.branches.delete(id);
      this.branches.set(`merged ${++this.serial}`, branch);
    }
  }

  newEdit(author: string): string {
    return `${author}/${++this.serial}`;
  }

  /** `change` is the author's work so far. */
  write(worktree: Worktree, author: string, change: Tree = []): void {
    const edit = this.newEdit(author);
    if (!this.isCalm && author !== 'hook') this.signs.mark(edit, change);
    this.edits.push(edit);
    worktree.tree = [...worktree.tree, edit];
  }

  loseAgents(soul?: string): void {
    for (const agent of this.agents.values()) {
      if (soul && agent.soul !== soul) continue;
      agent.held = false;
      if (!['reported', 'tampered'].includes(agent.standing.kind)) agent.standing = { kind: 'lost', what: 'is gone' };
    }
  }

  private check(run: Run, task: ActiveTask, branch: Branch): Result {
    const base = task.work.base as string;
    if (!task.work.slot) branch.settle(base);
    const { tree } = this.slots.open(task);
    const files = [...changeIn(tree, this.treeAt(base))];
    const hasMarkers = task.work.replayed?.conflicts.length && files.some((edit) => authorOf(edit) === 'marker');
    const obstacles =
      hasMarkers || (this.random.chance(0.1) && this.strikes('check')) ? ['A merge is unfinished.'] : [];
    const goesBack = obstacles.length > 0 || (files.length === 0 && task.writes_files);
    const checks = goesBack ? [] : this.runChecks(checksOf(run, task));
    // At any other pace the plan's own word is taken for what a task needs.
    if (checks.length > 0 && this.ledger.pace.isFast && this.needs.missing(run, task, 'check').length > 0)
      checks[0] = checkResult(checks[0], false);
    for (const { command } of checks.filter(({ passed }) => passed)) this.passed.add(`${idOf(tree)} ${command}`);
    if (obstacles.length === 0) this.ledger.checked(soulOf(task), task.delivery, tree, files, checks);
    const flakes = this.isCalm || checks.length === 0 ? [] : this.signs.flake();
    const signs = [...this.signs.of(files, run.settings.protected_paths), ...flakes];
    return {
      kind: 'checked',
      signs: this.alerts.found(signs, files),
      snapshot: { tree: idOf(tree), files, file_count: files.length },
      obstacles,
      checks,
    };
  }

  /** Before a commit on the person's word. The last check's alerts hold for its change, which a replay may have altered. */
  private inspectUnchecked(run: Run, task: ActiveTask, change: Tree): Result | null {
    const signs =
      idOf(change) === idOf(task.work.snapshot?.files ?? [])
        ? task.alerts.map((alert) => ({ ...alert, is_minor: alert.level === 'show' }))
        : this.signs.of(change, run.settings.protected_paths);
    const alerts = alertsFrom(run, task, signs);
    const isNews = alerts.map(({ id }) => id).join() !== task.alerts.map(({ id }) => id).join();
    return isNews || stopping(alerts).length > 0 ? { kind: 'alerted', signs: this.alerts.found(signs, change) } : null;
  }

  private runChecks(checks: Check[]) {
    this.ledger.ran(checks.map(({ command }) => command));
    return checks.map((check) => checkResult(check, !this.strikes('check')));
  }

  private commit(run: Run, task: ActiveTask, branch: Branch): Result {
    const { slot, standing, snapshot, reviews } = task.work;
    const base = task.work.base as string;
    const soul = soulOf(task);
    const worktree = this.slots.open(task);
    const takes = (tree: Tree) => standing === 'overridden' || idOf(tree) === snapshot?.tree;
    this.slots.evidence.set(soul, reviews);
    const earlier = this.slots.landed(task, branch);
    // A commit whose trailers tell of other alerts is made again.
    const alerts = task.alerts.map(({ id }) => id).join();
    if (earlier && takes(earlier.tree) && this.alertTrailers.get(earlier.id) === alerts) {
      worktree.rollBack(earlier.tree);
      return { kind: 'committed', commit: earlier.id };
    }
    this.slots.takeOff(task, branch);
    if (slot && branch.tip !== base)
      return { kind: 'rebased', base: branch.tip, placements: branch.placements(run, task.delivery) };
    if (!takes(worktree.tree)) return { kind: 'tree_changed', by: 'person' };
    const change = changeIn(worktree.tree, this.treeAt(base));
    const alerted = standing === 'overridden' && this.inspectUnchecked(run, task, change);
    if (alerted) return alerted;
    if (this.strikes('hook edits')) this.write(worktree, 'hook');
    if (!takes(worktree.tree)) return { kind: 'tree_changed', by: 'hook', tree: idOf(worktree.tree) };
    if (this.strikes('hook refuses')) return { kind: 'hook_refused', tail: 'lint failed', log: 'commit.log' };
    const trees = { base: branch.commits.at(-1)?.tree ?? [], tree: worktree.tree };
    const owed = this.ledger.judgeCommit(soul, task.delivery, trees.base, trees.tree);
    this.alerts.judgeCommit(soul, change, this.signs.of(change, run.settings.protected_paths));
    const ancestors = branch.commits.map(({ id }) => id);
    // A commit keeps only their words.
    const overrides = overridesOf(task).map(describeOverride).map(readOverride);
    const commit = { id: `c${++this.serial}`, soul, ancestors, ...trees, overrides, owed };
    this.commits.set(commit.id, commit);
    this.alertTrailers.set(commit.id, alerts);
    branch.commits.push(commit);
    branch.cutTo(branch.commits.length);
    for (const { command, passed } of standing === 'overridden'
      ? []
      : this.ledger.lastCheckOf(soul, trees.tree).results)
      branch.checkedInPlace.add(`${commit.id} ${command} ${passed}`);
    return { kind: 'committed', commit: branch.tip };
  }

  private watch(run: Run, task: ActiveTask, step: AgentStep, branch: Branch): Result {
    const { role, op } = step;
    let agent = this.agents.get(op);
    if (!agent) {
      this.nowMs = Math.max(this.nowMs, step.wait?.until_ms ?? 0);
      const worktree = this.slots.open(task);
      if (role !== 'implementer' && idOf(worktree.tree) !== task.work.snapshot?.tree) {
        return { kind: 'tree_changed', by: 'person' };
      }
      const { tree } = worktree;
      const change = changeIn(tree, this.treeAt(task.work.base as string));
      const soul = soulOf(task);
      // A commit that landed unheard of stays on the branch while its task is worked on again.
      const landed = task.work.slot && this.slots.landed(task, branch);
      if (landed) landed.owed = [];
      const prompt = role === 'verifier' ? run.settings.verify_prompt : null;
      this.ledger.ran([agentOf(run, role, step.seat).command, ...(prompt ? [prompt] : [])]);
      this.ledger.briefed(JSON.stringify([task.extra, task.work.amendments, task.work.feedback]));
      const isVisit = visitOf(task.work) !== null;
      this.ledger.launched(soul, role, change, isVisit);
      const fresh: Agent = {
        role,
        soul,
        worktree,
        change,
        standing: { kind: 'working' },
        held: false,
        typed: [],
        hasTampered: false,
        isVisit,
      };
      if (step.second) {
        this.ledger.ran([agentOf(run, step.second.role).command]);
        this.ledger.launchedBeside(soul, role, step.second.role, change);
        fresh.second = { role: step.second.role };
      }
      if (role !== 'implementer')
        worktree.frozen = { tree, onChange: () => Object.assign(fresh, { hasTampered: true }) };
      this.agents.set(op, fresh);
      agent = fresh;
    }
    if (step.answer && step.answer.request === agent.standing.request?.id) agent.standing = { kind: 'working' };
    if (agent.held) agent.held = !this.isCalm && this.random.chance(0.5);
    else if (agent.isVisit) agent.standing = this.talk(agent, task, branch);
    else if (agent.standing.kind === 'working' && this.random.chance(0.85))
      agent.standing = this.takeTurn(agent, run, task);
    const { standing, held, typed } = agent;
    return {
      kind: 'agent',
      status: standing,
      held,
      session: `session-${op}`,
      typed: [...typed],
      ...(agent.second?.report && { second: agent.second.report }),
    } satisfies AgentObservation;
  }

  /** Every other one can be answered through klique. */
  private dialog(): AgentStatus {
    // The person mostly takes the first.
    const allowing = this.edits.length % 2 === 0 ? ['yes', 'always'] : ['always', 'yes'];
    const options = [...allowing, 'no', 'never'].map((choice) => ({ choice, label: choice }));
    const request = { id: `request-${++this.dialogs}`, action: 'to run', subject: 'make', options };
    return { kind: 'dialog', what: 'asks for permission', ...(this.dialogs % 2 === 1 && { request }) };
  }

  /** A visit has no report. It ends when the person has gone, however the agent fared. */
  private talk(agent: Agent, task: ActiveTask, branch: Branch): AgentStatus {
    const { random } = this;
    if (agent.standing.kind === 'dialog') return agent.standing;
    if (agent.standing.kind === 'working') {
      if (random.chance(0.3)) {
        this.write(agent.worktree, agent.soul);
        this.ledger.of(agent.soul).round.hasYes = false;
      }
      if (random.chance(0.4)) return agent.standing;
      if (this.strikes('agent')) {
        return random.pick<AgentStatus>([this.dialog(), { kind: 'lost', what: 'could not resume' }]);
      }
    }
    if (!task.work.slot) branch.settle(task.work.base as string);
    return { kind: 'left', changed: idOf(agent.worktree.tree) !== task.work.snapshot?.tree };
  }

  private takeTurn(agent: Agent, run: Run, task: ActiveTask): AgentStatus {
    const { random } = this;
    const isImplementer = agent.role === 'implementer';
    const needs = isImplementer ? this.needs.claimed(run, task) : [];
    const hasTampered = () => this.strikes('tamper') || (agent.second && this.strikes('tamper'));
    const writes = isImplementer
      ? needs.length > 0
        ? random.chance(0.5)
        : this.isCalm || random.chance(0.85)
      : hasTampered();
    const isMarker = (edit: string) => authorOf(edit) === 'marker' && agent.change.includes(edit);
    if (writes && isImplementer) agent.worktree.tree = agent.worktree.tree.filter((edit) => !isMarker(edit));
    if (writes) this.write(agent.worktree, isImplementer ? agent.soul : 'reviewer', agent.change);
    if (this.strikes('agent')) {
      return random.pick<AgentStatus>([
        this.dialog(),
        { kind: 'silent', problem: null },
        { kind: 'silent', problem: 'is not JSON' },
        { kind: 'lost', what: 'is gone' },
        { kind: 'stuck', what: 'crashed', screen: 'panic' },
        { kind: 'stuck', what: 'is not heard from', screen: '', cause: random.pick(['idle', 'login'] as const) },
        {
          kind: 'limited',
          what: 'is at a limit',
          screen: '',
          cause: 'api',
          resetMs: random.pick([null, this.nowMs + 1e6]),
        },
        isImplementer ? reported(random.pick(['blocked', 'failed'])) : { kind: 'silent', problem: null },
      ]);
    }
    if (needs.length > 0) return { kind: 'reported', report: { ...reportOf('blocked'), needs } };
    if (isImplementer) return reported('complete');
    // The engine passes the second's report on even with a change under them.
    if (agent.second && !this.strikes('second reviewer')) agent.second.report = this.review(agent.second.role, 0.15);
    agent.worktree.thaw();
    if (agent.hasTampered) return { kind: 'tampered' };
    // What one reviewer finds fault with, another often does. One that is left alone is rare, and so refuses often too.
    return {
      kind: 'reported',
      report: this.review(agent.role, agent.second && agent.second.report?.status !== 'approved' ? 0.6 : 0),
    };
  }

  private review(role: Role, furtherOdds: number): Report {
    const refuses = this.strikes('review') || (!this.isCalm && this.random.chance(furtherOdds));
    return { ...reportOf(refuses ? 'needs-changes' : 'approved'), issues: [`An issue of the ${role}.`] };
  }

  strikes(fault: Fault): boolean {
    return !this.isCalm && this.random.chance(this.rates.get(fault) ?? 0);
  }
}

function reported(status: Report['status']): AgentStatus {
  return { kind: 'reported', report: reportOf(status) };
}

function reportOf(status: Report['status']): Report {
  return { status, summary: 'A summary.', issues: ['An issue.'], notes: [], unverified: [] };
}
