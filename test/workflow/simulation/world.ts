import { deliveryOf } from '../../../src/workflow/deliveries.ts';
import type { Report, Result, Sighting, Standing } from '../../../src/workflow/events.ts';
import type { Intent } from '../../../src/workflow/next.ts';
import { agentOf, type Check, checksOf, projectChecks, visitOf } from '../../../src/workflow/queries.ts';
import type { ActiveTask, AgentStep, Role, Run } from '../../../src/workflow/state.ts';
import { overridesOf } from '../../../src/workflow/wording.ts';
import { checkResult } from '../facts.ts';
import { isExtra, soulOf } from './checkout.ts';
import type { Ledger } from './ledger.ts';
import type { Random } from './random.ts';
import { authorOf, Branch, idOf, type Tree } from './repository.ts';

const FAULTS = ['op', 'job', 'agent', 'check', 'review', 'tamper', 'hook refuses', 'hook edits'] as const;
type Fault = (typeof FAULTS)[number];

export interface Agent {
  role: Role;
  soul: string;
  branch: Branch;
  /** The tree that it started on. */
  tree: Tree;
  standing: Standing;
  held: boolean;
  typed: string[];
  hasTampered: boolean;
  isVisit: boolean;
  /** The workflow has heard the report of its latest turn. */
  hasReported?: boolean;
}

/** Carries out intents as the engine's ops do, on branches and agents that outlive a crash. */
export class World {
  /** By delivery. */
  readonly branches = new Map<string, Branch>();
  /** By op. */
  readonly agents = new Map<number, Agent>();
  /** Every edit that was ever made. */
  edits: string[] = [];
  isCalm = false;
  nowMs = 0;
  private readonly rates: Map<Fault, number>;
  private serial = 0;

  constructor(
    private readonly random: Random,
    private readonly ledger: Ledger,
  ) {
    this.rates = new Map(FAULTS.map((fault) => [fault, random.pick([0, 0.1, 0.3]) / (fault === 'op' ? 4 : 1)]));
    // Only a fault that never goes away shows whether a loop ends.
    if (random.chance(0.4)) this.rates.set(random.pick(FAULTS), 1);
  }

  perform({ kind }: Intent, run: Run, task: ActiveTask): Result {
    if (this.strikes('op')) return { kind: 'failed', message: 'git failed.' };
    const name = task.delivery;
    const branch = this.branchOf(name);
    if (branch.name === null && kind === 'begin') {
      this.ledger.ran(run.settings.setup);
      branch.name = deliveryOf(run, task).branch;
    }
    const { step, base } = task.work;
    if (kind === 'agent' && step.kind === 'agent') return this.watch(run, task, step, branch);
    branch.thaw();
    switch (kind) {
      case 'begin':
        return {
          kind: 'begun',
          base: branch.tip,
          placements: branch.placements(run),
          closed: run.tasks
            .filter((one) => one.delivery === name && branch.closed.has(soulOf(one)))
            .map(({ key }) => key),
        };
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
        return this.commit(task, name, branch);
      case 'discard':
        if (base) {
          branch.settle(base);
          branch.rollBack(branch.treeAt(base));
        }
        return { kind: 'discarded' };
      default:
        this.loseAgents();
        return { kind: 'halted' };
    }
  }

  branchOf(id: string): Branch {
    const branch = this.branches.get(id) ?? new Branch();
    this.branches.set(id, branch);
    return branch;
  }

  /** A new run starts from today's trunk, so a merged branch is no longer its delivery's. */
  forgetRun(): void {
    this.agents.clear();
    this.edits = this.edits.filter((edit) => !isExtra(authorOf(edit)));
    for (const [id, branch] of [...this.branches]) {
      for (const commit of branch.commits) if (isExtra(commit.soul)) commit.soul = 'earlier';
      if (!branch.isInTrunk && branch.pr?.state !== 'merged') continue;
      this.branches.delete(id);
      this.branches.set(`merged ${++this.serial}`, branch);
    }
  }

  write(branch: Branch, author: string): void {
    const edit = `${author}/${++this.serial}`;
    this.edits.push(edit);
    branch.tree = [...branch.tree, edit];
  }

  loseAgents(): void {
    for (const agent of this.agents.values()) {
      agent.held = false;
      if (!['reported', 'tampered'].includes(agent.standing.kind)) agent.standing = { kind: 'lost', what: 'is gone' };
    }
  }

  private check(run: Run, task: ActiveTask, branch: Branch): Result {
    const base = task.work.base as string;
    branch.settle(base);
    const files = branch.tree.slice(branch.treeAt(base).length);
    const obstacles = this.random.chance(0.1) && this.strikes('check') ? ['A merge is unfinished.'] : [];
    const goesBack = obstacles.length > 0 || (files.length === 0 && task.writes_files);
    const checks = goesBack ? [] : this.runChecks(checksOf(run, task));
    if (obstacles.length === 0) this.ledger.checked(soulOf(task), branch.tree, checks);
    return {
      kind: 'checked',
      snapshot: { tree: idOf(branch.tree), files, file_count: files.length },
      obstacles,
      checks,
    };
  }

  private runChecks(checks: Check[]) {
    this.ledger.ran(checks.map(({ command }) => command));
    return checks.map((check) => checkResult(check, !this.strikes('check')));
  }

  private commit(task: ActiveTask, name: string, branch: Branch): Result {
    const base = task.work.base as string;
    const soul = soulOf(task);
    const takes = (tree: Tree) => task.work.standing === 'overridden' || idOf(tree) === task.work.snapshot?.tree;
    const earlier = branch.commits.at(-1);
    if (earlier && earlier.id !== base && earlier.soul === soul && takes(earlier.tree)) {
      branch.rollBack(earlier.tree);
      return { kind: 'committed', commit: earlier.id };
    }
    branch.settle(base);
    if (!takes(branch.tree)) return { kind: 'tree_changed', by: 'person' };
    if (this.strikes('hook edits')) this.write(branch, 'hook');
    if (!takes(branch.tree)) return { kind: 'tree_changed', by: 'hook' };
    if (this.strikes('hook refuses')) return { kind: 'hook_refused', tail: 'lint failed', log: 'commit.log' };
    const owed = this.ledger.judgeCommit(soul, name, branch.treeAt(base), branch.tree);
    branch.commits.push({ id: `c${++this.serial}`, soul, tree: branch.tree, overrides: overridesOf(task), owed });
    return { kind: 'committed', commit: branch.tip };
  }

  private watch(run: Run, task: ActiveTask, step: AgentStep, branch: Branch): Result {
    const { role, op } = step;
    let agent = this.agents.get(op);
    if (!agent) {
      this.nowMs = Math.max(this.nowMs, step.wait?.until_ms ?? 0);
      branch.thaw();
      if (role !== 'implementer' && idOf(branch.tree) !== task.work.snapshot?.tree) {
        return { kind: 'tree_changed', by: 'person' };
      }
      const { tree } = branch;
      const soul = soulOf(task);
      const prompt = role === 'verifier' ? run.settings.verify_prompt : null;
      this.ledger.ran([agentOf(run, role, step.seat).command, ...(prompt ? [prompt] : [])]);
      this.ledger.briefed(JSON.stringify([task.extra, task.work.amendments, task.work.feedback]));
      const isVisit = visitOf(task.work) !== null;
      this.ledger.launched(soul, role, tree, isVisit);
      const fresh: Agent = {
        role,
        soul,
        branch,
        tree,
        standing: { kind: 'working' },
        held: false,
        typed: [],
        hasTampered: false,
        isVisit,
      };
      if (role !== 'implementer') branch.frozen = { tree, onChange: () => Object.assign(fresh, { hasTampered: true }) };
      this.agents.set(op, fresh);
      agent = fresh;
    }
    if (agent.held) agent.held = !this.isCalm && this.random.chance(0.5);
    else if (agent.isVisit) agent.standing = this.talk(agent, task);
    else if (agent.standing.kind === 'working' && this.random.chance(0.85)) agent.standing = this.takeTurn(agent);
    const { standing, held, typed } = agent;
    return { kind: 'agent', standing, held, session: `session-${op}`, typed: [...typed] } satisfies Sighting;
  }

  /** A visit has no report. It ends when the person has gone, however the agent fared. */
  private talk(agent: Agent, task: ActiveTask): Standing {
    const { random } = this;
    if (agent.standing.kind === 'dialog') return agent.standing;
    if (agent.standing.kind === 'working') {
      if (random.chance(0.3)) {
        this.write(agent.branch, agent.soul);
        this.ledger.of(agent.soul).round.hasYes = false;
      }
      if (random.chance(0.4)) return agent.standing;
      if (this.strikes('agent')) {
        return random.pick<Standing>([
          { kind: 'dialog', what: 'asks for permission' },
          { kind: 'lost', what: 'could not resume' },
        ]);
      }
    }
    agent.branch.settle(task.work.base as string);
    return { kind: 'left', changed: idOf(agent.branch.tree) !== task.work.snapshot?.tree };
  }

  private takeTurn(agent: Agent): Standing {
    const { random } = this;
    const isImplementer = agent.role === 'implementer';
    const writes = isImplementer ? this.isCalm || random.chance(0.85) : this.strikes('tamper');
    if (writes) this.write(agent.branch, isImplementer ? agent.soul : 'reviewer');
    if (this.strikes('agent')) {
      return random.pick<Standing>([
        { kind: 'dialog', what: 'asks for permission' },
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
    if (isImplementer) return reported('complete');
    agent.branch.thaw();
    if (agent.hasTampered) return { kind: 'tampered' };
    return reported(this.strikes('review') ? 'needs-changes' : 'approved');
  }

  strikes(fault: Fault): boolean {
    return !this.isCalm && this.random.chance(this.rates.get(fault) ?? 0);
  }
}

function reported(status: Report['status']): Standing {
  return {
    kind: 'reported',
    report: { status, summary: 'A summary.', issues: ['An issue.'], notes: [], unverified: [] },
  };
}
