import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { KliqueError, unlessRefused } from '../../errors.ts';
import { sourceOf } from '../../project/plans/name.ts';
import type { SiteConnection } from '../../sites/connection.ts';
import { readOwnConfig } from '../../sites/hosts.ts';
import type { RunNews } from '../../sites/methods.ts';
import { keepSpent } from '../../store/attempts.ts';
import { writeEvidence } from '../../store/evidence.ts';
import { type FarRun, type FarRuns, readFarRuns, saveFarRuns } from '../../store/far-runs.ts';
import { appendHistory } from '../../store/history.ts';
import { type Home, runIdOf } from '../../store/home.ts';
import { removeOneOffPlan } from '../../store/one-off-plans.ts';
import { archive, archivedRun, type StateFile } from '../../store/state-file.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { Git } from '../../system/git/git.ts';
import { isBusy } from '../../workflow/next.ts';
import { hasJustStarted, isLive, isRunningOrQueued, keptQuestions } from '../../workflow/queries.ts';
import type { FarFacts, Run } from '../../workflow/state.ts';
import { announceQuestions, announceResults, announceWait } from '../notifications/run-news.ts';
import { fetchWork, placeBranches } from './branches.ts';
import { asCopy, withoutLogs, withoutWork } from './local-copy.ts';

/** The records of the far runs, and a copy of each in a run's folder, which clients read like any other. */
export class Copies {
  readonly records: FarRuns;
  /** What each site said of its run's last reading, by the run's id. */
  private readonly stamps = new Map<string, string>();
  private readonly unreachable = new Map<string, FarFacts['unreachable']>();

  constructor(
    readonly home: Home,
    private readonly stored: StateFile,
    private readonly onChange: () => void,
    private readonly onStart: (plan: string) => void,
  ) {
    this.records = readFarRuns(home);
  }

  save(): void {
    saveFarRuns(this.home, this.records);
    this.onChange();
  }

  plansOn(site: string): string[] {
    return Object.entries(this.records.runs).flatMap(([plan, record]) => (record.site === site ? plan : []));
  }

  /** The runs that share a checkout on the site, and still need it. */
  unfinishedOf(site: string, repo: string | null): FarRun[] {
    return Object.values(this.records.runs).filter(
      (record) => record.site === site && record.repo === repo && record.run?.mode !== 'finished',
    );
  }

  run(plan: string): Run | undefined {
    const id = this.records.runs[plan]?.run?.id;
    return id ? archivedRun(this.home, id) : undefined;
  }

  /** Has the next pull read the run whole, since its record has changed. */
  expire(plan: string): void {
    this.stamps.delete(this.records.runs[plan]?.run?.id ?? '');
  }

  /** A run that the site does not have is dropped, unless it `mayBeComing`. */
  async pull(connection: SiteConnection, plan: string, env: Environment, mayBeComing: boolean): Promise<void> {
    const [record, before] = [this.records.runs[plan], this.run(plan)];
    if (!record) return;
    const known = before
      ? { id: before.id, last_entry: before.last_entry, stamp: this.stamps.get(before.id) ?? '' }
      : null;
    const { news } = await connection.request('news', { ...record.there, known });
    if (news === 'none' || (news === 'no run' && mayBeComing)) return;
    if (news === 'no run') return this.lose(plan, record, before);
    this.requireOwnNames(plan, record, news.run);
    this.records.last_question = Math.max(this.records.last_question, news.last_question);
    if (hasJustStarted(before, news.run)) this.onStart(plan);
    const git = new Git(record.repo, env);
    // The work comes first, so that whoever sees the run finished finds its branches.
    const failure = await fetchWork(connection, git, record, news);
    const host = this.records.sites[record.site]?.host ?? record.site;
    const run = asCopy(news.run, plan, record.repo, host);
    const notes = failure ? [failure] : await placeBranches(git, record, run, host, this.isLeftOver);
    this.keepRecords(news);
    record.is_lost = false;
    if (isLive(run)) record.is_replaced = false;
    if (before?.is_new && before.id !== run.id) rmSync(this.home.run(before.id), { recursive: true, force: true });
    record.is_moving = isRunningOrQueued(run) || isBusy(run) || failure !== null;
    if (!failure) this.stamps.set(run.id, news.stamp);
    const far = { host, folder: `${host}:${news.folder}`, unreachable: null, notes: [...record.notes, ...notes] };
    this.write(record, { ...run, far });
    if (before?.id === run.id) this.announce(before, run, news, env);
  }

  /** The person may have left a branch, or merged its work, since it could not be moved. */
  async placeAgain(site: string, env: Environment): Promise<void> {
    for (const plan of this.plansOn(site)) {
      const record = this.records.runs[plan];
      const run = record?.is_unplaced ? this.run(plan) : undefined;
      if (!record || !run?.far) continue;
      const notes = [
        ...record.notes,
        ...(await placeBranches(new Git(record.repo, env), record, run, run.far.host, this.isLeftOver)),
      ];
      const latest = this.run(plan);
      if (latest?.far && !isDeepStrictEqual(notes, latest.far.notes))
        this.write(record, { ...latest, far: { ...latest.far, notes } });
    }
  }

  isUnreachable(site: string): boolean {
    return Boolean(this.unreachable.get(site));
  }

  /** It bears only on the runs that may have moved on since. */
  markUnreachable(site: string, unreachable: FarFacts['unreachable']): void {
    if (isDeepStrictEqual(this.unreachable.get(site), unreachable)) return;
    this.unreachable.set(site, unreachable);
    for (const plan of this.plansOn(site)) {
      const record = this.records.runs[plan];
      const run = record?.is_moving ? this.run(plan) : undefined;
      if (record && run?.far && !isDeepStrictEqual(run.far.unreachable, unreachable))
        this.write(record, { ...run, far: { ...run.far, unreachable } });
    }
  }

  /** The copy goes with the record. */
  drop(plan: string): void {
    const id = this.records.runs[plan]?.run?.id;
    delete this.records.runs[plan];
    this.save();
    if (id) rmSync(this.home.run(id), { recursive: true, force: true });
  }

  /** A one-off plan goes with its last run. */
  forget(plan: string): void {
    this.drop(plan);
    const source = sourceOf(plan);
    if (!this.stored.run(source) && !Object.keys(this.records.runs).some((other) => sourceOf(other) === source))
      removeOneOffPlan(source);
  }

  /** Whether a worktree is klique's own, of a run here that can no longer go on. */
  private readonly isLeftOver = (worktree: string): boolean =>
    dirname(dirname(worktree)) === realpathSync(this.home.worktrees) &&
    !this.stored.list().some(({ id }) => runIdOf(worktree) === id);

  /** A run that was refused or declined leaves no trace. Any other has been deleted there by hand. */
  private lose(plan: string, record: FarRun, last: Run | undefined): void {
    if (!last?.far || last.is_new) {
      this.forget(plan);
      return;
    }
    Object.assign(record, { is_moving: false, is_lost: true, tasks_json: null });
    const note = `${last.far.host} no longer has this run. What was fetched from it is kept here.`;
    if (last.mode === 'finished') this.save();
    else this.write(record, { ...withoutWork(last), far: { ...last.far, unreachable: null, notes: [note] } });
  }

  /** Nothing of a site's may pass for another run, or take an answer that was meant for one. */
  private requireOwnNames(plan: string, { site }: FarRun, run: Run): void {
    const others = Object.entries(this.records.runs).flatMap(([other, record]) => (other !== plan && record.run) || []);
    const earlier = archivedRun(this.home, run.id);
    const isTaken = [...this.stored.list(), ...others].some(({ id }) => id === run.id) || (earlier && !earlier.far);
    const isOwn = (id: string) => id.startsWith(`${site}-q`) && /^\d+$/.test(id.slice(site.length + 2));
    if (isTaken || !keptQuestions(run).every(({ id }) => isOwn(id)))
      throw new KliqueError('It gave a run or a question an id that is not its own.', '', 1);
  }

  private keepRecords({ run: { id }, entries, evidence, attempts }: RunNews): void {
    appendHistory(this.home, id, entries);
    for (const [key, kept] of Object.entries(evidence)) writeEvidence(this.home.run(id, key), withoutLogs(kept));
    for (const { key, ...attempt } of attempts) {
      const folder = this.home.run(id, key, String(attempt.op));
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      keepSpent(folder, attempt);
    }
  }

  private write(record: FarRun, run: Run): void {
    archive(this.home, run);
    record.run = { id: run.id, mode: run.mode };
    this.save();
  }

  /** The site runs the person's `notify_command` itself. Their desktop is here. */
  private announce(before: Run, run: Run, { entries }: RunNews, env: Environment): void {
    const { desktop_notifications, web_url } = unlessRefused(() => readOwnConfig(this.home)) ?? {};
    const shown = { ...run, settings: { ...run.settings, desktop_notifications, web_url } };
    announceQuestions(before, shown, env);
    announceResults(before, shown, entries, env);
    announceWait(before, shown, env);
  }
}
