import { deliveryWithId, isUnmerged, parentsOf, tasksOf } from '../../../src/workflow/delivery/deliveries.ts';
import { freshChecksOf } from '../../../src/workflow/delivery/fresh-check-due.ts';
import { mayReplay } from '../../../src/workflow/delivery/replaying.ts';
import type { JobResult } from '../../../src/workflow/events.ts';
import type { Delivery, Job, Run } from '../../../src/workflow/state.ts';
import { checkResult } from '../facts.ts';
import type { Checkout } from './checkout.ts';
import { type DeliveryLedger, isToBuild } from './delivery-ledger.ts';
import type { Ledger } from './ledger.ts';
import type { Branch } from './repository.ts';
import type { World } from './world.ts';

export const BAD_NAME = 'not..a..name';

/** Carries out jobs as the engine does, on a remote and a forge that outlive a crash. */
export class Jobs {
  private lastNumber = 0;

  constructor(
    private readonly parts: { checkout: Checkout; world: World; ledger: Ledger; deliveries: DeliveryLedger },
  ) {}

  perform(job: Job, run: Run): JobResult {
    const { world, checkout } = this.parts;
    if (world.strikes('job')) return failed('The remote cannot be reached.');
    const delivery = deliveryWithId(run, job.delivery);
    const branch = world.branchOf(delivery.id);
    switch (job.kind) {
      case 'base':
        return {
          kind: 'based',
          base: { name: run.queue?.stack_on ? 'klique/below' : 'main', commit: 'base' },
          below: [],
        };
      case 'open':
        return this.open(run, delivery, branch);
      case 'record':
        checkout.writeStatus(delivery.id, 'completed');
        return { kind: 'recorded' };
      case 'sync':
        return this.sync(run, delivery, branch);
      case 'rewind':
        return this.rewind(run, delivery, branch);
      case 'fresh_check':
        return followed(run, delivery, branch) ?? this.checkFresh(run, delivery, branch);
      case 'merge':
        return followed(run, delivery, branch) ?? this.merge(run, delivery, branch);
      case 'publish':
        return followed(run, delivery, branch) ?? this.publish(run, delivery, branch);
    }
  }

  private open(run: Run, delivery: Delivery, branch: Branch): JobResult {
    const { world, checkout } = this.parts;
    if (!delivery.tip && (delivery.branch === BAD_NAME || (world.strikes('job') && !delivery.name_problem))) {
      return { kind: 'name_refused', problem: 'That name cannot be used.' };
    }
    const merged = this.mergedBelow(run, delivery);
    const isMerged = branch.pr?.state === 'merged';
    if (delivery.marked !== 'completed' && !isMerged) checkout.writeStatus(delivery.id, 'in_progress');
    return {
      kind: 'opened',
      ...footingOf(run, delivery, merged),
      tip: delivery.tip,
      found: [],
      pushed: delivery.pushed,
      pr: branch.pr && branch.pr.state !== 'closed' ? { number: branch.pr.number, url: null } : null,
      merged: isMerged ? [...merged, delivery.id] : merged,
    };
  }

  private checkFresh(run: Run, delivery: Delivery, branch: Branch): JobResult {
    const { world, ledger } = this.parts;
    const commands = freshChecksOf(run, delivery);
    const isInPlace = !run.settings.clean_check;
    ledger.ran([...run.settings.setup, ...commands]);
    const isMended = world.isCalm || run.tasks.some(({ extra, commit }) => extra?.from && commit);
    const lacks = branch.needsLeftover && !isMended && !isInPlace;
    const checks = commands.map((command) =>
      checkResult({ command, scope: 'project' }, !lacks && !world.strikes('check')),
    );
    const record = isInPlace ? branch.checkedInPlace : branch.checkedFresh;
    for (const { command, passed } of checks) record.add(`${branch.tip} ${command} ${passed}`);
    return { kind: 'fresh_checked', checks, outdated: [], lacking: lacks ? ['lib/'] : [], isInPlace };
  }

  private publish(run: Run, delivery: Delivery, branch: Branch): JobResult {
    const { world, ledger, deliveries } = this.parts;
    const below = delivery.pushed === null && delivery.stacked_on.length > 0 ? this.mergedBelow(run, delivery) : [];
    if (below.length > 0) return { kind: 'merged', ids: below };
    if (branch.pr?.state === 'merged') return { kind: 'merged', ids: [delivery.id] };
    if (branch.pr?.state === 'closed') return failed('Its pull request was closed without a merge.');
    const { verify, pr_command: command } = run.settings;
    ledger.ran(verify);
    if (world.strikes('check')) return failed('Checks fail.');
    deliveries.pushing(delivery);
    deliveries.judgeFresh(delivery.id, run);
    deliveries.judgeApproved(delivery, run);
    branch.pushed = { tip: branch.tip, count: branch.commits.length };
    if (world.strikes('job')) return failed('It is pushed, but its pull request is not ready.');
    if (!delivery.pr) {
      deliveries.opening(delivery.id);
      // One that was opened before a crash is found again.
      if (!branch.pr && command) ledger.ran([command]);
    }
    branch.pr = { number: branch.pr?.number ?? ++this.lastNumber, state: 'open', base: delivery.base?.name };
    return { kind: 'published', pr: { number: branch.pr.number, url: null }, verified: verify };
  }

  private merge(run: Run, delivery: Delivery, branch: Branch): JobResult {
    this.parts.ledger.ran(run.settings.verify);
    // Merges are few, so they get more chances to fail.
    if (!this.parts.world.isCalm && this.parts.random.chance(0.5)) return failed('It cannot be merged.');
    this.parts.deliveries.judgeApproved(delivery, run);
    this.parts.deliveries.judgeFresh(delivery.id, run);
    branch.mergedCount = branch.commits.length;
    return { kind: 'merged', ids: [delivery.id] };
  }

  private rewind(run: Run, delivery: Delivery, branch: Branch): JobResult {
    const { world } = this.parts;
    const taskWith = (id: string) => tasksOf(run, delivery).find(({ commit }) => commit === id);
    // From the tip that the workflow knows, since a try before a crash may have moved the branch.
    const known = world.historyOf(delivery.tip);
    const first = known.findIndex((id) => (delivery.rewind === 'all' ? taskWith(id) : taskWith(id)?.comment));
    const commits = first < 0 ? [] : known.slice(first);
    const keys = commits.flatMap((id) => run.tasks.find(({ commit }) => commit === id)?.key ?? []);
    if (first >= 0 && branch.tip === (known[first - 1] ?? 'base')) return { kind: 'rewound', tip: branch.tip, keys };
    const moved = delivery.tip && followed(run, delivery, branch);
    if (moved) return moved;
    const isPushed =
      !(delivery.replaying && delivery.rewind === 'all') &&
      delivery.pushed &&
      first < world.historyOf(delivery.pushed).length;
    if (first < 0 || isPushed || !commits.every(taskWith)) return { kind: 'rewound', tip: branch.tip, keys: null };
    branch.cutTo(first);
    return { kind: 'rewound', tip: branch.tip, keys };
  }

  private sync(run: Run, delivery: Delivery, branch: Branch): JobResult {
    if (this.isMerged(run, delivery)) return { kind: 'merged', ids: [delivery.id] };
    const isClosed = branch.pr?.state === 'closed';
    const conflict = !isClosed && delivery.follows_base && this.conflictOf(run, delivery, branch);
    if (conflict && !mayReplay(run, delivery)) return failed('It conflicts with its base. Rebase it yourself.');
    const { base, stacked_on: stackedOn } = isClosed || conflict ? delivery : footingOf(run, delivery, []);
    const follows = !isClosed && !conflict && delivery.follows_base && branch.hasConflict;
    if (follows || stackedOn.join() !== delivery.stacked_on.join()) branch.rewrite();
    if (follows) branch.hasConflict = false;
    return {
      kind: 'synced',
      base,
      stacked_on: stackedOn,
      tip: branch.tip,
      pushed: delivery.pushed || delivery.pr ? (branch.pushed?.tip ?? null) : null,
      pr: delivery.pr,
      placements: branch.placements(run, delivery.id),
      isBehind: delivery.pr !== null && branch.pr?.state === 'open' && branch.pr.base !== base?.name,
      isClosed,
      ...(conflict && { conflict }),
    };
  }

  /** In the calm, the person has made the base one that the branch goes on cleanly. */
  private conflictOf(run: Run, delivery: Delivery, branch: Branch) {
    const keys = branch.commits.map(({ id }) => tasksOf(run, delivery).find(({ commit }) => commit === id)?.key);
    if (!branch.hasConflict || this.parts.world.isCalm || keys.length === 0 || keys.includes(undefined)) return null;
    return { base: run.base.name, paths: ['shared.ts'], keys, follows: true };
  }

  private mergedBelow(run: Run, delivery: Delivery): string[] {
    const below = this.parts.deliveries.blockersOf(delivery.id);
    return run.deliveries
      .filter((other) => below.includes(other.id) && isUnmerged(other) && this.isMerged(run, other))
      .map(({ id }) => id);
  }

  private isMerged(run: Run, { id }: Delivery): boolean {
    const branch = this.parts.world.branchOf(id);
    const isBuilt = run.tasks.every((task) => task.delivery !== id || task.extra || !isToBuild(task));
    return branch.pr?.state === 'merged' || (isBuilt && branch.isInTrunk);
  }
}

/** Branches do not share commits here, so a footing is only its names. */
function footingOf(run: Run, delivery: Delivery, merged: readonly string[]) {
  const parents = parentsOf(run, delivery, (other) => isUnmerged(other) && !merged.includes(other.id));
  return {
    base: { ...run.base, name: parents.at(-1)?.branch ?? run.base.name },
    stacked_on: parents.map(({ id }) => id),
  };
}

function followed(run: Run, delivery: Delivery, branch: Branch): JobResult | null {
  return branch.tip === delivery.tip
    ? null
    : { kind: 'followed', tip: branch.tip, placements: branch.placements(run, delivery.id) };
}

function failed(message: string): JobResult {
  return { kind: 'failed', problem: message, cure: '' };
}
