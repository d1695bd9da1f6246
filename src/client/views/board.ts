import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { messageOf } from '../../errors.ts';
import { planDirsOf } from '../../project/config/load.ts';
import { discoverPlans, plansStamp } from '../../project/plans/discovery.ts';
import { planName } from '../../project/plans/name.ts';
import { stampOf } from '../../system/files.ts';
import { count, firstLine } from '../../text/words.ts';
import { liveInstances } from '../actions/instances.ts';
import { EngineLink, type EngineState } from '../connection/engine-link.ts';
import type { Follower } from '../connection/follower.ts';
import { canonical, Project } from '../project.ts';
import { instanceViews } from './instances.ts';
import { type PlanView, ShownPlan } from './shown-plan.ts';
import { instanceSubject } from './subject.ts';
import { type InstanceView, type QuestionView, questionViews, type TaskView } from './views.ts';

const POLL_MS = 500;
// A burst of changes is read once.
const COALESCE_MS = 25;

export interface BoardView {
  repo: string;
  plan: PlanView | null;
  instances: InstanceView[];
  /** Of every plan in the repository. */
  questions: QuestionView[];
  engine: EngineState;
  problem: string | null;
  isAnythingRunning: boolean;
}

/** Everything that a screen lists, kept up to date. It is read from what the engine saved, so all screens agree. */
export class Board {
  view: BoardView;
  onChange = () => {};
  private shown: ShownPlan | null = null;
  private discovered = '';
  private stateStamp = '';
  private readonly visited = new Set<string>();
  private readonly link: EngineLink;
  private timer: NodeJS.Timeout | undefined;
  private isReviving = false;

  constructor(public project: Project) {
    this.link = new EngineLink(project.home, () => {
      this.timer ??= setTimeout(() => this.refresh(), COALESCE_MS);
    });
    this.discover();
    this.view = this.read();
  }

  /** Starts the engine if need be, and follows it and the plan's file from now on. */
  follow(): void {
    void this.link.keep();
    setInterval(() => this.poll(), POLL_MS);
  }

  refresh(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    try {
      this.project.reload();
      this.view = this.read();
    } catch (error) {
      this.view = { ...this.view, problem: firstLine(messageOf(error)) };
    }
    this.onChange();
    if (this.link.state === 'up' && !this.isReviving && this.view.instances.some(({ lost }) => lost))
      void this.revive();
  }

  /** Sends a request about a run. Returns the last thing that it added to the history. */
  async act(request: (project: Project) => Promise<Follower | null>): Promise<string | undefined> {
    const follower = await request(this.project);
    try {
      return follower
        ?.read()
        .entries.findLast(({ event }) => event !== 'question')
        ?.text.split('\n')[0];
    } finally {
      follower?.close();
      this.refresh();
    }
  }

  taskSubject(task: TaskView) {
    return this.shown?.subject(task);
  }

  instanceSubject(instance: InstanceView) {
    return instanceSubject(this.project, instance);
  }

  pathOf(name: string): string {
    return resolve(this.project.repo, name);
  }

  /** The plans that have tasks, newest first, and after them any others that have been run. */
  plans() {
    const { home, repo, from, stored } = this.project;
    const runs = stored.list().filter((run) => run.repo === repo);
    const planDirs = planDirsOf(home.folder, repo);
    const found = [...discoverPlans({ repo, from, planDirs, allowChecks: [], shallow: true })].map(
      ({ path, plan }) => ({
        path: canonical(path),
        tasks: plan.tasks.length,
      }),
    );
    const others = runs.filter(({ plan }) => !found.some(({ path }) => path === plan));
    const all = [...found, ...others.map(({ plan }) => ({ path: plan, tasks: stored.run(plan)?.tasks.length ?? 0 }))];
    return all.map((one) => ({
      ...one,
      name: planName(one.path, repo),
      mode: runs.find(({ plan }) => plan === one.path)?.mode,
    }));
  }

  showPlan(path: string): void {
    if (path !== this.shown?.path) this.choose(path);
    this.refresh();
  }

  /** This repository, and the others in which klique has been used. */
  repos(): { repo: string; summary: string }[] {
    const { stored } = this.project;
    const known = [this.project, ...stored.list(), ...stored.instances].map(({ repo }) => repo);
    return [...new Set([...known, ...this.visited])].filter(existsSync).map((repo) => {
      const runs = Object.values(stored.state.plans).filter((run) => run.repo === repo);
      const amounts = {
        question: runs.flatMap(questionViews).length,
        run: runs.length,
        instance: stored.instances.filter((one) => one.repo === repo).length,
      };
      return {
        repo,
        summary: Object.entries(amounts)
          .flatMap(([noun, amount]) => (amount > 0 ? count(amount, noun) : []))
          .join(', '),
      };
    });
  }

  async showRepo(folder: string): Promise<void> {
    this.visited.add(this.project.repo);
    this.project = await Project.open(resolve(this.project.repo, folder.replace(/^~(?=\/|$)/, homedir)));
    [this.shown, this.discovered] = [null, ''];
    this.discover();
    this.refresh();
  }

  /** The branches to start from, the most recently changed first. */
  async branches(): Promise<{ current: string; others: string[] }> {
    const { git } = this.project;
    const current = (await git.ask(['symbolic-ref', '--short', '-q', 'HEAD'])) ?? 'HEAD';
    const all = await git.run([
      'for-each-ref',
      '--sort=-committerdate',
      '--format=%(refname:lstrip=2)',
      'refs/heads/',
      'refs/remotes/',
    ]);
    return { current, others: all.split('\n').filter((name) => name && name !== current && !name.endsWith('/HEAD')) };
  }

  private poll(): void {
    // Only at the second look, because some editors save by taking the file away first.
    const wasGone = this.shown?.isGone;
    try {
      const hasChanged = (this.shown ? this.shown.reread() : this.discover()) || this.hasMissedAnEngine();
      if (wasGone && this.shown?.isGone) [this.shown, this.discovered] = [null, ''];
      else if (!hasChanged) return;
    } catch (error) {
      this.view = { ...this.view, problem: firstLine(messageOf(error)) };
      this.onChange();
      return;
    }
    this.refresh();
  }

  /** An engine can come, do its work and go between two tries to reach one. */
  private hasMissedAnEngine(): boolean {
    if (this.link.state === 'up' || this.link.state === 'starting') return false;
    const before = this.stateStamp;
    this.stateStamp = stampOf(this.project.home.state);
    return this.stateStamp !== before;
  }

  private read(): BoardView {
    const { project, link } = this;
    const runs = Object.values(project.stored.state.plans).filter(({ repo }) => repo === project.repo);
    if (!this.shown) this.discover();
    const instances = instanceViews(project);
    return {
      repo: project.repo,
      plan: this.shown?.view() ?? null,
      instances,
      questions: runs.flatMap(questionViews),
      engine: link.state,
      problem: (link.problem && firstLine(link.problem)) ?? this.shown?.problem ?? null,
      isAnythingRunning:
        runs.some(({ mode }) => mode === 'running') ||
        instances.some(({ status }) => status !== 'paused' && status !== 'exited'),
    };
  }

  /** Picks the plan that is under way, else the newest. Returns whether there is one now. */
  private discover(): boolean {
    const { home, repo, from, stored } = this.project;
    const runs = stored.list().filter((run) => run.repo === repo);
    const planDirs = planDirsOf(home.folder, repo);
    const stamp = plansStamp(repo, planDirs, from) + runs.length;
    if (stamp === this.discovered) return false;
    this.discovered = stamp;
    const live = runs.findLast(({ mode }) => mode === 'running') ?? runs.findLast(({ mode }) => mode === 'paused');
    const [newest] = live ? [] : discoverPlans({ repo, from, planDirs, allowChecks: [], shallow: true });
    const path = live?.plan ?? (newest ? canonical(newest.path) : runs.at(-1)?.plan);
    if (path) this.choose(path);
    return path !== undefined;
  }

  private choose(path: string): void {
    this.shown = new ShownPlan(this.project, path);
    this.shown.reread();
  }

  private async revive(): Promise<void> {
    this.isReviving = true;
    // If the engine dies meanwhile, the next one finds them lost again.
    await liveInstances(this.project).catch(() => null);
    this.isReviving = false;
  }
}
