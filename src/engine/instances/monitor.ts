import { Mutex } from 'async-mutex';
import { isOutOfSpace } from '../../store/disk-space.ts';
import type { Home } from '../../store/home.ts';
import { type Activity, type Instance, launchFolder, readActivities, writeActivities } from '../../store/instances.ts';
import { sendFirstPrompt } from '../../supervise/send.ts';
import { basicEnvironment } from '../../system/environment/environment.ts';
import { countLines } from '../../system/git/diff/diff.ts';
import { Git } from '../../system/git/git.ts';
import { allPanes, instanceSessionName, type Pane, Session, screensOf } from '../../system/tmux/session.ts';
import { kliqueIn } from '../../wording/commands.ts';
import { currentTree } from '../../worktree/current-tree.ts';
import { AD_HOC, type Environments } from '../loop/environments.ts';
import { notify } from '../notifications/notify.ts';
import { InstanceWatch, type Shown } from './status.ts';

const TICK_MS = 1000;
// One tmux command holds about 16 KB.
const PANES_A_CALL = 100;
const RECOUNT_MS = 5000;
// Files also change with no output, as under the person's editor. One idle instance is recounted this often.
const ROUND_MS = 10_000;
const NEW: Activity = { status: 'running', detail: null, busy: null, lost: false, added: 0, removed: 0 };

/** Watches all instances with one tmux call a second. It reads a screen only while that is changing. */
export class Monitor {
  private readonly activities: Map<string, Activity>;
  private readonly watches = new Map<string, InstanceWatch>();
  private readonly countedAt = new Map<string, number>();
  private roundAt = 0;
  private isCounting = false;
  private readonly looking = new Mutex();

  constructor(
    private readonly home: Home,
    private readonly instances: () => readonly Instance[],
    private readonly environments: Environments,
    private readonly onChange: () => void,
  ) {
    const known = [...readActivities(home)].filter(([id]) => instances().some((one) => one.id === id));
    this.activities = new Map(known.map(([id, activity]) => [id, { ...activity, busy: null }]));
  }

  /** No agent is alive, and what the last one wrote has been counted. */
  get isIdle(): boolean {
    return (
      !this.isCounting &&
      this.watched.every(({ id }) => this.activityOf(id).status === 'exited' && this.countedAt.has(id))
    );
  }

  async start(): Promise<void> {
    this.publish();
    await this.look();
    const tick = async () => {
      await this.look();
      // This is not awaited: a count in a large repository takes seconds, and no status should wait for it.
      if (!this.isCounting) void this.recountDue();
      setTimeout(tick, TICK_MS);
    };
    setTimeout(tick, TICK_MS);
  }

  activityOf(id: string): Activity {
    return this.activities.get(id) ?? NEW;
  }

  watchOf(instance: Instance): InstanceWatch {
    const folder = launchFolder(this.home, instance);
    const known = this.watches.get(instance.id);
    const watch = known?.attempt.folder === folder ? known : new InstanceWatch(folder);
    this.watches.set(instance.id, watch);
    return watch;
  }

  set(id: string, changes: Partial<Activity>): void {
    const before = this.activities.get(id);
    const activity = { ...this.activityOf(id), ...changes };
    if (JSON.stringify(activity) === JSON.stringify(before)) return;
    this.activities.set(id, activity);
    this.publish();
  }

  /** An action has ended. What it did shows at once. */
  async release(id: string): Promise<void> {
    const instance = this.instances().find((one) => one.id === id);
    if (instance) {
      // The engine may leave before the next tick.
      if (instance.paused) await this.recount(instance);
      else this.countedAt.delete(id);
      this.set(id, { busy: null });
      await this.look();
    } else {
      for (const map of [this.activities, this.watches, this.countedAt]) map.delete(id);
      this.publish();
    }
  }

  /** Looks never overlap. */
  look(): Promise<void> {
    return this.looking.runExclusive(() => this.lookAtAll());
  }

  private get watched(): Instance[] {
    return this.instances().filter(({ paused }) => !paused);
  }

  private async lookAtAll(): Promise<void> {
    const instances = this.watched.filter(({ id }) => !this.activityOf(id).busy);
    if (instances.length === 0) return;
    const panes = await allPanes(this.environments.tmux);
    const changing: { instance: Instance; pane: Pane }[] = [];
    for (const instance of instances) {
      if (!this.isCurrent(instance)) continue;
      const pane = panes.get(instanceSessionName(instance.id));
      const watch = this.watchOf(instance);
      if (pane?.attempt !== watch.attempt.name || pane.isDead || !watch.attempt.hasStarted) this.sawEnd(instance, pane);
      else if (watch.needsLook(pane.activity)) changing.push({ instance, pane });
    }
    for (let start = 0; start < changing.length; start += PANES_A_CALL) {
      const batch = changing.slice(start, start + PANES_A_CALL);
      const screens = await screensOf(
        this.environments.tmux,
        batch.map(({ pane }) => pane),
      );
      for (const [index, { instance, pane }] of screens ? batch.entries() : [])
        if (this.isCurrent(instance)) await this.sawScreen(instance, screens?.[index] ?? '', pane);
    }
  }

  /** An action may begin, or end, while tmux is being asked. */
  private isCurrent(instance: Instance): boolean {
    return !this.activityOf(instance.id).busy && this.instances().includes(instance);
  }

  private sawEnd(instance: Instance, pane: Pane | undefined): void {
    const { attempt, wasEnded } = this.watchOf(instance);
    const { exitCode, hasStarted } = attempt;
    // An orderly shutdown signals the agent before tmux goes, so an exit status alone does not mean that it left.
    const lost = instance.error === null && (exitCode === null ? !pane || !hasStarted : wasEnded && !pane);
    const ending = exitCode === null ? 'was killed' : `exited with status ${exitCode}`;
    const detail = instance.error ?? (lost ? 'Its tmux session is gone.' : `Its agent ${ending}.`);
    this.saw(instance, { status: 'exited', detail }, lost);
  }

  private async sawScreen(instance: Instance, screen: string, pane: Pane): Promise<void> {
    const watch = this.watchOf(instance);
    const status = watch.see(screen, pane.size);
    if (status) this.saw(instance, status, false);
    const session = new Session(this.environments.tmux, instanceSessionName(instance.id));
    // The pane may have gone meanwhile, which the next look finds.
    if (watch.isReady) await sendFirstPrompt(watch.attempt, session, pane).catch(() => null);
  }

  private saw(instance: Instance, status: Shown, lost: boolean): void {
    const { id, title, repo, notify: how } = instance;
    const before = this.activityOf(id);
    this.set(id, { failed: false, ...status, lost });
    // One dialog may follow another with no work between them.
    if (before.status === status.status && before.detail === status.detail) return;
    this.countedAt.delete(id);
    if (status.status !== 'needs you') return;
    const command = `${kliqueIn(repo)} attach ${id}`;
    const variables = { KLIQUE_QUESTION_KIND: 'attention', KLIQUE_INSTANCE: title, KLIQUE_COMMAND: command };
    const [text, advice] = [`${title} — the agent ${status.detail}`, `It waits for you: ${command}`];
    const env = this.environments.get(AD_HOC) ?? basicEnvironment();
    notify({ event: 'question', repo, text, advice, page: `instance/${id}`, variables }, how, env);
  }

  /** Counts the changed lines of a few instances each tick, those with the oldest count first. */
  private async recountDue(): Promise<void> {
    const now = performance.now();
    const ageOf = ({ id }: Instance) => now - (this.countedAt.get(id) ?? Number.NEGATIVE_INFINITY);
    const oldest = this.instances()
      .filter(({ id }) => !this.activityOf(id).busy)
      .sort((a, b) => ageOf(b) - ageOf(a) || 0);
    const isDue = (one: Instance) =>
      !this.countedAt.has(one.id) ||
      (!one.paused && this.activityOf(one.id).status === 'running' && ageOf(one) > RECOUNT_MS);
    const due = oldest.filter(isDue).slice(0, 3);
    if (due.length === 0 && oldest[0] && now - this.roundAt > ROUND_MS) {
      this.roundAt = now;
      due.push(oldest[0]);
    }
    this.isCounting = true;
    for (const instance of due) await this.recount(instance);
    this.isCounting = false;
  }

  private async recount({ id, repo, worktree, branch, base, paused }: Instance): Promise<void> {
    this.countedAt.set(id, performance.now());
    const git = new Git(paused ? repo : worktree, basicEnvironment());
    try {
      // While it is paused, the person may add commits of their own.
      const tree = paused ? `refs/heads/${branch}` : await currentTree(git, 'HEAD');
      const lines = tree && (await countLines(git, base.commit, tree));
      if (lines && this.activities.has(id)) this.set(id, lines);
    } catch {
      // Files come and go under a working agent. The last count stands, and the Diff tab shows a lasting fault.
    }
  }

  private publish(): void {
    try {
      writeActivities(this.home, this.activities);
    } catch (error) {
      // A status that lags is no reason to end the engine.
      if (!isOutOfSpace(error)) throw error;
    }
    this.onChange();
  }
}
