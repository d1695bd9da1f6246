import { appendFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Mutex } from 'async-mutex';
import { messageOf } from '../../errors.ts';
import { withoutCredentials } from '../../forges/address.ts';
import type { Home } from '../../store/home.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { readIfPresent, stampOf } from '../../system/files.ts';
import { readSetting, readSettings } from '../../system/git/config/shared-settings.ts';
import { Git } from '../../system/git/git.ts';
import { readRemotes } from '../../system/git/remote.ts';
import { requireRepository } from '../../system/git/worktrees/links.ts';
import { firstLine } from '../../text/words.ts';
import { isSameSetting } from '../../workflow/consent/changed.ts';
import { keyOfDelivery, remotesOf } from '../../workflow/delivery/deliveries.ts';
import type { Action } from '../../workflow/events.ts';
import type { GitChange, Run, State } from '../../workflow/state.ts';
import { SharedReader } from './reader.ts';
import { type Look, RepositoryRecord, type Worker } from './record.ts';
import { deliveryMoves, isPersons, type RefComparison, restoreBranch, saveRefs, saveStash } from './ref-changes.ts';
import {
  describeSetting,
  isInFiles,
  isOfHooks,
  isTrivial,
  restoreSetting,
  type SettingChange,
  settingChanges,
} from './setting-changes.ts';

interface RunStates {
  readonly home: Home;
  readonly unfinished: State['plans'];
  dispatch(plan: string, action: Action): unknown;
}

const MAX_STASH = 3;
const TAKEN_STASH = 'taken-stash';

/** The commits of the person's stash entries that went while an agent of the run was at work. */
export function takenStash(home: Home, runId: string): string[] {
  return readIfPresent(home.run(runId, TAKEN_STASH))?.match(/^[0-9a-f]{40,}$/gm) ?? [];
}

/**
 * Looks at what a repository's worktrees share, before and after each agent and each round of checks. What has changed
 * with nobody at work is the person's doing. Any other change may be an agent's, and every run of the repository is told.
 */
export class RepositoryWatch {
  private readonly record: RepositoryRecord;
  private readonly reader = new SharedReader();
  private readonly mutex = new Mutex();
  private common: string | null = null;
  private stashStamp = '';
  private isPolling = false;

  constructor(
    private readonly runs: RunStates,
    private readonly repo: string,
  ) {
    this.record = new RepositoryRecord(runs.home, repo);
  }

  enter(git: Git, worker: Worker): Promise<void> {
    return this.look(git, (workers) => [...workers.filter((other) => !isSame(other, worker)), worker]);
  }

  /** A look that fails leaves the worker on record, so the next one still doubts what it finds. */
  async leave(git: Git, worker: Pick<Worker, 'run' | 'key'>): Promise<void> {
    if (!this.record.workers.some((other) => isSame(other, worker))) return;
    await this.look(git, (workers) => workers.filter((other) => !isSame(other, worker))).catch(() => null);
  }

  look(git: Git, next = (workers: Worker[]) => workers): Promise<void> {
    return this.mutex.runExclusive(() => this.lookNow(git, next));
  }

  /** Sees that a change has been put back, and a stash entry that would come and go within one attempt. */
  poll(env: Environment): void {
    const stamp = this.common ? stampOf(join(this.common, 'logs', 'refs', 'stash')) : '';
    const isAsked = this.live.some(([, run]) => run.git_changes.length > 0);
    if (this.isPolling || !(isAsked || (stamp !== this.stashStamp && this.record.workers.length > 0))) return;
    this.isPolling = true;
    this.stashStamp = stamp;
    // The next op's own look says what is wrong.
    void this.look(new Git(this.repo, env))
      .catch(() => null)
      .finally(() => Object.assign(this, { isPolling: false }));
  }

  /** Tells the run where its remotes lead now, so that it pushes to no address that was not shown. */
  async readAddresses(git: Git, plan: string): Promise<void> {
    const run = this.runs.unfinished[plan];
    if (run) this.runs.dispatch(plan, { type: 'git_changed', changes: [], urls: await urlsOf(git, run) });
  }

  /** The commits of the person's newest stash entries, as last seen. */
  get stash(): string[] {
    const runs = this.live.map(([, run]) => run);
    return (this.record.look?.stash ?? [])
      .filter((entry) => isPersons(entry, runs))
      .slice(0, MAX_STASH)
      .map(({ commit }) => commit);
  }

  private get live(): [plan: string, run: Run][] {
    return Object.entries(this.runs.unfinished).filter(([, run]) => run.repo === this.repo);
  }

  private async lookNow(git: Git, next: (workers: Worker[]) => Worker[]): Promise<void> {
    const { look: before, workers } = this.record;
    const staying = next(workers).filter((worker) => this.live.some(([, run]) => isAtWork(run, worker)));
    let after = await this.read(git, [...workers, ...staying], workers.length === 0);
    if (before && workers.some(({ kind }) => kind === 'trial') && (await this.undoHooks(git, before, after)))
      after = await this.read(git, [...workers, ...staying]);
    const suspects = workers.filter(({ kind, run }) => kind === 'work' && this.live.some(([, { id }]) => id === run));
    const comparison = before && this.compare(git, before, after, suspects);
    if (comparison) {
      const taken = await saveStash(comparison);
      for (const [, { id }] of taken.length > 0 ? this.live : [])
        appendFileSync(this.runs.home.run(id, TAKEN_STASH), `\n${taken.join('\n')}\n`);
      await saveRefs(comparison);
    }
    const settings = before ? this.doubtfulSettings(before, after, comparison?.tell) : [];
    for (const [plan, run] of this.live) {
      const found = [
        ...settings.filter((change) => bearsOn(run, change, this.runs.home)).map((change) => this.worded(run, change)),
        ...(comparison ? await deliveryMoves(comparison, run) : []),
      ];
      await this.report(git, plan, found);
    }
    this.record.save(after, staying);

    const declined = this.live.flatMap(([plan, run]) =>
      run.git_changes.filter((change) => change.is_declined).map((change) => ({ plan, id: run.id, change })),
    );
    if (declined.length === 0) return;
    for (const { plan, id, change } of declined) await this.restore(git, plan, id, change);
    // klique's own changes are nobody else's.
    this.record.save(withRestored(after, await this.read(git, staying), declined), staying);
    for (const [plan] of this.live) await this.report(git, plan, [], true);
  }

  private async read(git: Git, workers: readonly Worker[], isIdle = false): Promise<Look> {
    this.common = requireRepository(this.repo);
    const worktrees = new Set(workers.flatMap(({ worktree, kind }) => (kind === 'work' ? worktree : [])));
    const { config, refs } = await this.reader.read(git, this.common, isIdle);
    const scopes = await readSettings(git, this.common, config, [...worktrees]);
    for (const settings of scopes.values()) for (const setting of settings) this.record.keep(setting);
    const known = [...scopes].map(([scope, settings]) => [scope, settings.map(({ content: _, ...rest }) => rest)]);
    return { ...refs, scopes: Object.fromEntries(known) };
  }

  /** Null when nobody was at work. */
  private compare(git: Git, before: Look, after: Look, suspects: readonly Worker[]): RefComparison | null {
    const [plan, run] = this.live.find(([, { id }]) => id === suspects[0]?.run) ?? [];
    if (!plan || !run) return null;
    return {
      git,
      before,
      after,
      runs: this.live.map(([, one]) => one),
      runId: run.id,
      home: realpathSync(this.runs.home.folder),
      worktrees: suspects.map(({ worktree }) => worktree),
      tell: (text, isWarning) => this.runs.dispatch(plan, { type: 'noted', key: null, text, isWarning }),
    };
  }

  /** Hooks that lead into a worktree that is about to be removed would be switched off, or break, for everybody. */
  private async undoHooks(git: Git, before: Look, after: Look): Promise<boolean> {
    const changes = settingChanges(before.scopes, after.scopes).filter(isOfHooks);
    for (const change of changes) await restoreSetting(git, change, this.record);
    return changes.length > 0;
  }

  /** There is no `tell` when nobody was at work. */
  private doubtfulSettings(before: Look, after: Look, tell?: RefComparison['tell']): SettingChange[] {
    const { record, repo } = this;
    const settingUp = record.workers.filter(({ kind }) => kind !== 'work');
    return settingChanges(before.scopes, after.scopes).filter((change) => {
      // A hook that a switch of branch has taken away is not one that the person gave up.
      if (!tell) return change.kind === 'file' && change.after === null && isInFiles(change, repo);
      // Hook managers write their hooks anew, with its path, from each worktree that is set up.
      const content = change.after && record.copyOf(change.after);
      if (content && settingUp.some(({ worktree }) => content.includes(worktree))) return false;
      if (!isTrivial(change, record)) return true;
      tell(`While an agent or a check was at work: ${describeSetting(change, record, repo)}`, false);
      return false;
    });
  }

  private worded(run: Run, change: SettingChange): GitChange {
    const { before } = run.git_changes.find((other) => isSameSetting(other, change)) ?? change;
    return { ...change, text: describeSetting({ ...change, before }, this.record, this.repo), is_declined: false };
  }

  /** Tells the run what was found, and how each change that it waits on stands now. */
  private async report(git: Git, plan: string, found: readonly GitChange[], wasRestored = false): Promise<void> {
    const run = this.runs.unfinished[plan];
    if (!run) return;
    const changes = [...found];
    for (const known of run.git_changes.filter((one) => !found.some((other) => isSameSetting(one, other)))) {
      const { kind } = known;
      const after =
        kind === 'branch'
          ? await git.resolve(known.place)
          : ((await readSetting(git, { ...known, kind }))?.hash ?? null);
      // One that could not be put back is asked about again.
      if (after === known.after && !(wasRestored && known.is_declined)) continue;
      changes.push(
        kind === 'branch' ? { ...known, after, is_declined: false } : this.worded(run, { ...known, kind, after }),
      );
    }
    if (changes.length === 0) return;
    const urls = changes.some(({ name }) => /^(?:remote|url)\./.test(name)) ? await urlsOf(git, run) : null;
    this.runs.dispatch(plan, { type: 'git_changed', changes, urls });
  }

  private async restore(git: Git, plan: string, runId: string, change: GitChange): Promise<void> {
    const { kind, place, name } = change;
    const tell = (text: string, isWarning: boolean) =>
      this.runs.dispatch(plan, { type: 'noted', key: null, text, isWarning });
    try {
      if (kind === 'branch') return void tell(await restoreBranch(git, runId, change), true);
      await restoreSetting(git, { ...change, kind }, this.record);
      tell(`klique has put ${name || place} back as it was.`, false);
    } catch (error) {
      tell(
        `${name || place} could not be put back: ${firstLine(messageOf(error))} Do that yourself, or answer yes.`,
        true,
      );
    }
  }
}

async function urlsOf(git: Git, run: Run): Promise<Run['remotes']['urls']> {
  const { urls } = await readRemotes(git, run.base.name);
  return Object.fromEntries(Object.entries(urls).map(([name, url]) => [name, withoutCredentials(url)]));
}

/** The earlier look, with only what was put back taken from the later one. An agent may have changed more meanwhile. */
function withRestored(earlier: Look, later: Look, restored: readonly { change: GitChange }[]): Look {
  const isRestored = (setting: Pick<GitChange, 'place' | 'name'>) =>
    restored.some(({ change }) => isSameSetting(change, setting));
  const scopes = Object.entries(earlier.scopes).map(([scope, settings]) => [
    scope,
    [...settings.filter((one) => !isRestored(one)), ...(later.scopes[scope] ?? []).filter(isRestored)],
  ]);
  const refs = Object.entries(later.refs).filter(([place]) => isRestored({ place, name: '' }));
  return { ...earlier, scopes: Object.fromEntries(scopes), refs: { ...earlier.refs, ...Object.fromEntries(refs) } };
}

/** Another run's worktree is that run's business, and the person may change other remotes as they like. */
function bearsOn(run: Run, { name, place }: SettingChange, home: Home): boolean {
  if (place.startsWith(`${home.worktrees}/`)) return place.startsWith(`${run.worktrees}/`);
  const remote = /^remote\.(.+)\.\w+$/.exec(name)?.[1];
  const used = remotesOf(run);
  return !remote || !used || remote === used.push || remote === used.pr;
}

function isAtWork({ id, tasks, job }: Run, { run, key }: Worker): boolean {
  return (
    id === run &&
    (tasks.some((task) => task.key === key && task.work) || (!!job && keyOfDelivery(job.delivery) === key))
  );
}

function isSame(one: Pick<Worker, 'run' | 'key'>, other: Pick<Worker, 'run' | 'key'>): boolean {
  return one.run === other.run && one.key === other.key;
}
