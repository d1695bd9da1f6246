import { ok } from 'node:assert';
import type { OutlineTask, Reading, Result } from '../../../src/workflow/events.ts';
import type { CheckResult, Flags, Role, Work } from '../../../src/workflow/state.ts';
import { isExtra, soulOf } from './checkout.ts';
import { authorOf, changeIn, idOf, type Tree } from './repository.ts';

const REVIEWERS = { spec: 'spec-reviewer', quality: 'quality-reviewer', combined: 'reviewer' } as const;
const MAX_FIX_ROUNDS = 2;
/** With no commit and no fix round of its own in between. Each new footing is a reason for one. */
const MAX_REPLAYS = 8;

/** What has happened to a task since its implementer last started. */
interface Round {
  checked: { tree: Tree; change: Tree; results: CheckResult[]; wasDeferred: boolean }[];
  /** As `role change`. */
  approvals: Set<string>;
  /** Those whom the config has asked for throughout. */
  reviewers: Role[];
  wasAlwaysGated: boolean;
  /** The gate has been gated or deferred throughout. */
  wasNeverAuto: boolean;
  hasYes: boolean;
  isOverridden: boolean;
}

interface Account {
  round: Round;
  waived: Set<Role>;
  /** Those who asked for changes in its last review. */
  refusers: Role[];
  /** The change in its last commit, which a rewind may have taken off. */
  carried: Tree;
  /** For a final review: changes were asked for, and the person has not overruled that. */
  hasFindings: boolean;
  /** The person has said how to go on despite its hold. */
  hasWords: boolean;
  /** How the task stood when the person attached at its gate, until that visit is over. */
  visited: Work | null;
  /** Stages that have ended well, with no reason since to run them again. */
  finished: Set<string>;
  /** Since the person last stepped in. */
  streak: { fixes: number; restarts: number; rechecks: number; waits: number; replays: number };
}

/** What was really run, shown, approved and overruled. It never reads the workflow's own account of these. */
export class Ledger {
  /** The last reading that each task was in. */
  readonly tasks = new Map<string, Pick<OutlineTask, 'checks' | 'ends_red'> & Partial<OutlineTask>>();
  /** By section: its status in the last tasks.json that had it. */
  readonly marks = new Map<string, string>();
  /** The tasks that `klique fix` has added since the last stop. */
  readonly fixes = new Set<string>();
  reading!: Reading;
  flags: Flags = {};
  hasSaidAuto = false;
  /** `klique watch --yes` */
  watchSaysYes = false;
  /** The run runs for a sync, a fix or a watch, and builds none of its plan. */
  isErrandAlone = false;
  isQueued = false;
  /** By delivery: the task at which the deferral ends. */
  readonly deferrals = new Map<string, string | null>();
  /** The tasks whose commit still needs the person's yes. */
  readonly unapproved = new Set<string>();
  /** What the person said at a deferred gate and no implementer has read, with the task that it is about. */
  readonly comments = new Map<string, string>();
  private readonly shown = new Set<string>();
  private readonly accounts = new Map<string, Account>();

  get pace() {
    const {
      flags,
      reading: { settings },
    } = this;
    const isFast = flags.fast ?? settings.fast;
    return {
      isFast,
      parallel: flags.parallel ?? settings.parallel ?? (isFast ? 4 : 1),
      checks: settings.parallel_checks,
      lookAhead: flags.look_ahead ?? settings.look_ahead,
    };
  }

  of(soul: string): Account {
    const account = this.accounts.get(soul) ?? {
      round: this.newRound(soul),
      waived: new Set(),
      refusers: [],
      carried: [],
      hasFindings: false,
      hasWords: false,
      visited: null,
      finished: new Set(),
      streak: { fixes: 0, restarts: 0, rechecks: 0, waits: 0, replays: 0 },
    };
    this.accounts.set(soul, account);
    return account;
  }

  /** A new run has been shown nothing. */
  forgetRun(): void {
    for (const list of [this.deferrals, this.shown, this.marks, this.fixes, this.unapproved, this.comments])
      list.clear();
    for (const soul of [...this.accounts.keys(), ...this.tasks.keys()].filter(isExtra)) {
      this.accounts.delete(soul);
      this.tasks.delete(soul);
    }
    for (const account of this.accounts.values()) {
      account.round.isOverridden = false;
      account.carried = [];
      account.finished.clear();
      account.waived.clear();
    }
  }

  read(reading: Reading): void {
    this.reading = reading;
    for (const { id, tracked } of reading.deliveries) if (tracked) this.marks.set(id, tracked.marked);
    for (const task of reading.tasks) {
      // A new text is a reason to review again, and to brief an implementer that is at work again.
      if (this.accounts.has(soulOf(task)) && this.tasks.get(soulOf(task))?.fingerprint !== task.fingerprint) {
        this.of(soulOf(task)).finished.clear();
        this.steppedIn(soulOf(task));
      }
      this.tasks.set(soulOf(task), task);
    }
  }

  /** Called after every event, since any may change which reviews and gates are in force. */
  followSettings(): void {
    for (const [soul, { round }] of this.accounts) {
      round.reviewers = round.reviewers.filter((role) => this.reviewersOf(soul).includes(role));
      round.wasAlwaysGated &&= this.gate === 'gated';
      round.wasNeverAuto &&= this.gate !== 'auto';
    }
  }

  show(text: string): void {
    for (const command of text.match(/(cmd|remark)-\d+/g) ?? []) this.shown.add(command);
  }

  steppedIn(soul: string): void {
    this.of(soul).streak = { fixes: 0, restarts: 0, rechecks: 0, waits: 0, replays: 0 };
  }

  ran(commands: readonly string[]): void {
    for (const command of commands) ok(this.shown.has(command), `${command} ran, and the person was never shown it`);
  }

  /** What an agent is given to read may hold only those remarks from the forge that the person has passed on. */
  briefed(text: string): void {
    for (const remark of text.match(/remark-\d+/g) ?? [])
      ok(this.shown.has(remark), `${remark} reached an agent unread`);
    for (const comment of text.match(/comment-\d+/g) ?? []) this.comments.delete(comment);
  }

  /** The task's work is given up, or taken as it is. */
  dropComments(soul: string): void {
    for (const [comment, about] of this.comments) if (about === soul) this.comments.delete(comment);
  }

  launched(soul: string, role: Role, change: Tree, isVisit: boolean): void {
    const account = this.of(soul);
    // Between two reminders there may be a nudge, and a reviewer may first have run beside another.
    ok(++account.streak.restarts <= 8, `the ${role} of ${soul} is restarted without end`);
    ok(isVisit === (account.visited !== null), `the ${role} of ${soul} is ${isVisit ? 'on' : 'not on'} a visit`);
    if (isVisit) return;
    ok(!account.finished.has(stageOf(role, change)), `the ${role} of ${soul} ran again, though it had finished`);
    if (role !== 'implementer') return;
    ok(account.streak.fixes <= MAX_FIX_ROUNDS, `${soul} goes back to its implementer without end`);
    account.round = this.newRound(soul);
    Object.assign(account.streak, { rechecks: 0, replays: 0 });
  }

  launchedBeside(soul: string, first: Role, role: Role, change: Tree): void {
    ok(![first, role].includes('verifier'), `the verifier of ${soul} shares its worktree`);
    ok(!this.of(soul).finished.has(stageOf(role, change)), `the ${role} of ${soul} ran again, though it had finished`);
  }

  /** Each of a role's three agents may be waited for six times. */
  waited(soul: string): void {
    const { streak } = this.of(soul);
    streak.restarts = 0;
    ok(++streak.waits <= 3 * 7, `${soul} waits for a limit without end`);
  }

  checked(soul: string, branch: string, tree: Tree, change: Tree, results: CheckResult[]): void {
    this.of(soul).round.checked.push({ tree, change, results, wasDeferred: this.deferrals.has(branch) });
  }

  lastCheckOf(soul: string, tree: Tree): Round['checked'][number] | undefined {
    return this.of(soul).round.checked.findLast((check) => idOf(check.tree) === idOf(tree));
  }

  /** The workflow was told how an agent's turn ended. */
  reported(soul: string, role: Role, change: Tree, status: string): void {
    const account = this.of(soul);
    if (status === 'blocked' || status === 'failed') return;
    Object.assign(account.streak, { restarts: 0, waits: 0 });
    account.hasFindings = status === 'needs-changes';
    if (status === 'needs-changes') account.finished.clear();
    else account.finished.add(stageOf(role, change));
    if (status === 'approved') account.round.approvals.add(stageOf(role, change));
    if (status === 'complete') account.streak.fixes++;
  }

  /** The workflow was told an op's result. */
  told(soul: string, branch: string, result: Result, isAgent: boolean): void {
    const account = this.of(soul);
    if (result.kind === 'begun') {
      const until = this.deferrals.get(branch);
      const isToCome =
        isExtra(until ?? '') || this.reading.tasks.some((task) => soulOf(task) === until && !task.marked_done);
      if (until === soul || (until && !isToCome)) this.deferrals.delete(branch);
    } else if (result.kind === 'base_checked' && isExtra(soul)) {
      const checks = result.checks.filter(({ passed }) => passed).map(({ command }) => command);
      this.tasks.set(soul, { checks, ends_red: false });
    } else if (result.kind === 'discarded') {
      this.accounts.delete(soul);
      this.dropComments(soul);
    } else if (result.kind === 'committed') {
      for (const { streak } of this.accounts.values()) streak.replays = 0;
    } else if (result.kind === 'replayed') {
      this.replayed(soul, result);
    } else if (result.kind === 'tree_changed') {
      account.streak.restarts = 0;
      ok(++account.streak.rechecks <= 4, `${soul} is checked again without end`);
    } else if (result.kind === 'hook_refused' || (result.kind === 'failed' && isAgent)) {
      account.finished.clear();
    } else if (result.kind === 'checked') {
      const isEmpty = result.snapshot.file_count === 0;
      if (isEmpty || result.obstacles.length > 0 || result.checks.some(({ passed }) => !passed))
        account.finished.clear();
    }
  }

  private replayed(soul: string, { outcome, conflicts }: Result & { kind: 'replayed' }): void {
    const { round, streak, finished } = this.of(soul);
    ok(++streak.replays <= MAX_REPLAYS, `${soul} is replayed without end`);
    streak.restarts = 0;
    if (conflicts.length > 0) finished.clear();
    if (outcome === 'changed') round.hasYes = false;
  }

  /** Throws unless this tree may be committed. Returns what the commit's overrides have to mention. */
  judgeCommit(soul: string, branch: string, base: Tree, tree: Tree): RegExp[] {
    const { round, waived } = this.of(soul);
    const isOutside = (edit: string) => ['hook', 'person', 'stray'].includes(authorOf(edit));
    const change = changeIn(tree, base);
    ok(changeIn(base, tree).length === 0, `the commit of ${soul} undoes the work of others`);
    const foreign = change.filter((edit) => !isOutside(edit) && ![soul, 'merge', 'marker'].includes(authorOf(edit)));
    ok(foreign.length === 0, `the commit of ${soul} holds the work of others: ${foreign}`);
    const missing = this.of(soul).carried.filter((edit) => authorOf(edit) === soul && !tree.includes(edit));
    ok(missing.length === 0, `${soul} is committed again without its work: ${missing}`);
    this.of(soul).carried = change;
    this.unapproved.delete(soul);
    if (round.isOverridden) return [/by hand|accepted/];

    if (round.wasNeverAuto && !round.hasYes) this.unapproved.add(soul);
    ok(!change.some((edit) => authorOf(edit) === 'marker'), `${soul} is committed with a conflict marker`);
    const owed: RegExp[] = [];
    // A task that starts ahead of this one may have ended the deferral since.
    const { results, wasDeferred } = this.lastCheckOf(soul, tree) ?? {};
    ok(results, `${soul} is committed on a tree that was never checked`);
    const task = this.tasks.get(soul) ?? { checks: [], ends_red: false };
    const project = task.ends_red ? [] : this.reading.settings.verify;
    for (const command of [...task.checks, ...project]) {
      const result = results.find((candidate) => candidate.command === command);
      ok(result, `${soul} is committed without its check ${command}`);
      if (result.passed) continue;
      const isDeferred = wasDeferred || this.deferrals.has(branch);
      ok(project.includes(command) && isDeferred, `${soul} is committed though ${command} fails`);
      owed.push(/deferred/);
    }

    // After the last review, only the person's own hook may have added to the tree.
    const isReviewed = round.checked.some(
      ({ change: seen }) =>
        change.every((edit) => seen.includes(edit) || authorOf(edit) === 'hook') &&
        round.reviewers.every(
          (role) =>
            round.approvals.has(stageOf(role, seen)) ||
            waived.has(role) ||
            (role === 'quality-reviewer' && seen.length === 0),
        ),
    );
    ok(isReviewed, `${soul} is committed on a tree that not all of its reviewers approved`);
    ok(round.hasYes || !round.wasAlwaysGated, `${soul} is committed without the yes at its gate`);
    return [...owed, ...[...waived].map((role) => new RegExp(`${role.replace('-', ' ')} waived`))];
  }

  private get gate(): string {
    const isAuto = this.flags.yes || this.hasSaidAuto || (this.watchSaysYes && this.isErrandAlone);
    return this.flags.gate ?? (isAuto ? 'auto' : this.reading.settings.task_gate_mode);
  }

  private newRound(soul: string): Round {
    return {
      checked: [],
      approvals: new Set(),
      reviewers: this.reviewersOf(soul),
      wasAlwaysGated: this.gate === 'gated',
      wasNeverAuto: this.gate !== 'auto',
      hasYes: false,
      isOverridden: false,
    };
  }

  private reviewersOf(soul: string): Role[] {
    const { settings } = this.reading;
    const reviews = this.tasks.get(soul)?.reviews ?? settings.reviews;
    return [...reviews.map((review) => REVIEWERS[review]), ...(settings.verify_prompt ? ['verifier' as const] : [])];
  }
}

function stageOf(role: Role, change: Tree): string {
  return role === 'implementer' ? role : `${role} ${idOf(change)}`;
}
