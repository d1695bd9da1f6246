import { messageOf } from '../../errors.ts';
import { loadPlanDirs } from '../../project/config/load.ts';
import { plansStamp } from '../../project/plans/discovery.ts';
import { KnownRuns } from '../../store/known-runs.ts';
import { firstLine } from '../../text/words.ts';
import { EngineLink } from '../connection/engine-link.ts';
import { ReadingPace } from '../connection/reading-pace.ts';
import type { Project } from '../project.ts';
import { passesStamp } from './passes.ts';
import { plannersStamp } from './planners.ts';
import { shownPlan } from './shown-plan.ts';
import { defaultPlan, listedPlans, lookAtPasses, type Snapshot, snapshotOf } from './snapshot.ts';

const POLL_MS = 500;
// A burst of changes is read once.
const COALESCE_MS = 25;

/** All subscribers to a home share one link, so that a new one does not start an engine that the person has stopped. */
const links = new Map<string, EngineLink>();

/** Starts the engine if need be, and tells the listener whenever the snapshot may differ from the last. */
export function subscribe(project: Project, last: Snapshot, listener: (snapshot: Snapshot) => void): Subscription {
  return new Subscription(project, last, listener);
}

export class Subscription {
  private plan: string | null;
  private stamp = '';
  private discovered = '';
  private wasGone = false;
  private readonly link: EngineLink;
  private readonly pace = new ReadingPace();
  private readonly poller = setInterval(() => this.poll(), POLL_MS);
  private timer: NodeJS.Timeout | undefined;
  private readonly refreshSoon = () => {
    this.timer ??= setTimeout(() => void this.refresh(), Math.max(COALESCE_MS, this.pace.waitMs));
  };

  constructor(
    private readonly project: Project,
    private last: Snapshot,
    private readonly listener: (snapshot: Snapshot) => void,
  ) {
    this.plan = last.plan?.path ?? null;
    this.link = links.get(project.home.folder) ?? new EngineLink(project);
    links.set(project.home.folder, this.link);
    this.link.listeners.add(this.refreshSoon);
    if (this.link.state !== 'unknown') this.refreshSoon();
  }

  /** Tells the listener now. With `plan`, that is the chosen plan from now on. */
  async refresh(plan?: string): Promise<void> {
    const { project, link } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    try {
      project.reload();
      this.plan = plan ?? this.plan ?? this.discover();
      await lookAtPasses(project, this.plan);
      if (!link.listeners.has(this.refreshSoon)) return;
      this.last = { ...snapshotOf(project, this.plan), engine: link.state };
      const unfinished = this.last.plans.filter(({ mode }) => mode !== 'finished');
      this.pace.noteReading(unfinished.reduce((sum, { tasks }) => sum + tasks.length, 0));
      if (link.failure) this.last.problem = firstLine(messageOf(link.failure));
    } catch (error) {
      this.last = { ...this.last, problem: firstLine(messageOf(error)) };
    }
    this.listener(this.last);
  }

  close(): void {
    const { link } = this;
    clearInterval(this.poller);
    clearTimeout(this.timer);
    if (!link.listeners.delete(this.refreshSoon) || link.listeners.size > 0) return;
    link.close();
    links.delete(this.project.home.folder);
  }

  /** Looks for a plan to show, unless nothing has changed since the last look. */
  private discover(): string | null {
    const [{ home, repo, from }, before] = [this.project, this.discovered];
    this.discovered = plansStamp(repo, loadPlanDirs(home.folder, repo), from) + this.project.known().length;
    return this.discovered === before ? null : defaultPlan(this.project);
  }

  /** Looks for the changes that no engine tells of. */
  private poll(): void {
    const { project, link, stamp: before } = this;
    try {
      this.plan ??= this.discover();
      const shown = this.plan === null ? null : shownPlan(project, this.plan);
      // A plan counts as gone only at the second look, because some editors save by taking the file away first.
      if (shown?.isGone && this.wasGone) [this.plan, this.discovered] = [null, ''];
      this.wasGone = this.plan !== null && shown?.isGone === true;
      const stamps = listedPlans(project, this.plan).map((path) => path + shownPlan(project, path).stamp);
      // An engine can come, do its work and go between two tries to reach one.
      this.stamp = [
        ...stamps,
        plannersStamp(project),
        passesStamp(project),
        link.state !== 'up' && KnownRuns.stamp(project.home),
      ].join();
      if (this.stamp !== before || this.plan !== (this.last.plan?.path ?? null)) void this.refresh();
    } catch (error) {
      this.listener({ ...this.last, problem: firstLine(messageOf(error)) });
    }
  }
}
