import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { CleanItem, Scope } from '../../protocol/clean.ts';
import { type Home, runIdOf } from '../../store/home.ts';
import type { StateFile } from '../../store/state-file.ts';
import { foldersIn } from '../../system/folders.ts';
import { Git } from '../../system/git/git.ts';
import type { TmuxServer } from '../../system/tmux/server.ts';
import { allPanes } from '../../system/tmux/session.ts';
import type { Runs } from '../loop/runs.ts';
import type { Sites } from '../sites/sites.ts';
import { unfinishedAs } from './still-needed.ts';

const DAY_MS = 86_400_000;

export interface Candidate extends Pick<CleanItem, 'kind' | 'name' | 'repo' | 'label'> {
  inspect(): Promise<Verdict>;
}

/** It has either a reason to stay or a way to go. */
export type Verdict =
  | { facts: Partial<CleanItem> & { stays: string }; remove?: undefined }
  | { facts: Partial<Omit<CleanItem, 'stays'>>; remove(): Promise<Partial<CleanItem>> };

export interface Storage {
  home: Home;
  stored: StateFile;
  tmux: TmuxServer;
  runs: Runs;
  sites: Sites;
}

/** One look at what lies under KLIQUE_HOME, and at who still needs it. */
export class Sweep {
  /** A survey notes here what will be gone by the time that the later items have their turn. */
  readonly going = new Set<string>();

  private constructor(
    readonly home: Home,
    readonly stored: StateFile,
    readonly sites: Sites,
    readonly scope: Scope,
    private readonly liveSessions: readonly string[],
  ) {}

  static async begin({ home, stored, tmux, sites }: Storage, scope: Scope): Promise<Sweep> {
    const panes = existsSync(home.tmuxSocket) ? [...(await allPanes(tmux))] : [];
    const live = panes.flatMap(([name, { isDead }]) => (isDead ? [] : name));
    return new Sweep(home, stored, sites, scope, live);
  }

  /** Why nothing of this run or instance may go, or null. */
  whyInUse(id: string): string | null {
    const run = this.unfinishedRun(id);
    if (run) return `the run of ${run.name} is ${unfinishedAs(run)}`;
    const instance = this.stored.instances.find((one) => one.id === id);
    if (instance) return 'the instance has not been killed';
    // After a lost state.json, this is all that shows of a run that was under way.
    return this.liveSessions.some((name) => name.startsWith(`${id}-`)) ? 'an agent of its run is still alive' : null;
  }

  unfinishedRun(id: string) {
    return Object.values(this.stored.state.plans).find((run) => run.id === id);
  }

  /** Undefined for a run that a later one has replaced. */
  entryOf(id: string) {
    return this.stored.list().find((entry) => entry.id === id);
  }

  includes(repo: string | null): boolean {
    return this.scope.repo === null || this.scope.repo === repo;
  }

  git(folder: string): Git {
    return new Git(folder, this.scope.env);
  }

  /** Every worktree folder there is, by its real path, which is how git names it. */
  worktreePaths(): string[] {
    return foldersIn(realpathSync(this.home.worktrees)).flatMap(foldersIn);
  }

  keepsWorktreeOf(id: string): boolean {
    return this.worktreePaths().some((path) => runIdOf(path) === id && !this.going.has(path));
  }

  /** The checkouts in scope that still exist. */
  repos(): string[] {
    const known = [...this.stored.list(), ...this.stored.instances].map(({ repo }) => repo);
    return [...new Set(this.scope.repo ? [this.scope.repo] : known)].filter((repo) => existsSync(join(repo, '.git')));
  }
}

export function isOlderThan(days: number, timeMs: number): boolean {
  return Date.now() - timeMs >= days * DAY_MS;
}
