import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../../errors.ts';
import { fullFolderOf, waitingForSpace } from '../../store/disk-space.ts';
import { HistoryReader } from '../../store/history.ts';
import type { Home } from '../../store/home.ts';
import { StateFile } from '../../store/state-file.ts';
import { runEnvironment } from '../../system/environment/environment.ts';
import { BUILD } from '../../system/version.ts';
import { describeEntry } from '../../wording/history.ts';
import { isBusy } from '../../workflow/next.ts';
import type { Run } from '../../workflow/state.ts';
import { type Entry, type QuestionView, questionViews, type RunView, runView } from '../views/views.ts';
import { Connection } from './connection.ts';

const SUPERVISOR_MS = 3000;
const MAX_OWN_RESTARTS = 2;

export interface Update {
  view: RunView;
  questions: QuestionView[];
  /** The history since the last update. */
  entries: Entry[];
}

/** Follows one run. The engine only says when to look: what it saved is the truth, so a restart loses nothing. */
export class Follower {
  private history: HistoryReader | undefined;
  private isStale = false;
  private waiting: Promise<void> | undefined;
  private isStopping = false;
  private isLost = false;
  private isClosed = false;
  private fullFolder: string | undefined;
  private ownRestarts = 0;
  private wake = () => {};

  constructor(
    private readonly home: Home,
    private readonly plan: string,
    private readonly after: number,
    private connection: Connection,
  ) {
    this.listen();
  }

  /** Resolves when there may be something new to read. */
  changed(): Promise<void> {
    this.waiting ??= this.wait().finally(() => {
      this.waiting = undefined;
    });
    return this.waiting;
  }

  /** The run as it stands now. */
  read(): Update {
    this.isStale = false;
    const run = new StateFile(this.home).run(this.plan);
    if (!run) throw new KliqueError(`klique no longer has a run of ${this.plan}.`, '', 1);
    this.history ??= new HistoryReader(this.home, run.id, this.after);
    const entries = [...this.history.upTo(run.last_entry).map(describeEntry), ...this.warnOfFullDisk(run)];
    return { view: runView(run), questions: questionViews(run), entries };
  }

  close(): void {
    this.isClosed = true;
    this.connection.close();
  }

  /** The engine may have no room to put this in the history. */
  private warnOfFullDisk(run: Run): Entry[] {
    const before = this.fullFolder;
    this.fullFolder = isBusy(run) ? fullFolderOf(run) : undefined;
    if (!this.fullFolder || before) return [];
    const text = waitingForSpace(this.fullFolder);
    const at = new Date().toISOString();
    return [{ seq: run.last_entry, at, event: 'warning', task: null, key: null, text, detail: null }];
  }

  private async wait(): Promise<void> {
    if (this.isStale) return;
    if (this.isLost) return this.reconnect();
    await new Promise<void>((resolve) => {
      this.wake = resolve;
    });
  }

  private lookAgain(): void {
    this.isStale = true;
    this.wake();
  }

  private listen(): void {
    this.connection.on('changed', () => this.lookAgain());
    this.connection.on('stopping', () => {
      this.isStopping = true;
    });
    void this.connection.closed.then(() => {
      if (this.isClosed) return;
      this.isLost = true;
      this.lookAgain();
    });
  }

  private async reconnect(): Promise<void> {
    if (this.isStopping) {
      throw new KliqueError(
        'The engine was stopped. Any agent goes on working.',
        'klique run picks the run up again.',
        1,
      );
    }
    let found: Connection | null = null;
    for (const deadline = performance.now() + SUPERVISOR_MS; !found && performance.now() < deadline; await sleep(50)) {
      found = await Connection.find(this.home);
    }
    if (found && found.build !== BUILD) {
      found.close();
      throw new KliqueError('Another version of klique has taken the run over.', 'klique run follows it again.', 1);
    }
    if (!found && ++this.ownRestarts > MAX_OWN_RESTARTS) {
      throw new KliqueError(
        `klique's engine keeps dying. ${this.home.engineLog} says why.`,
        'The work so far is kept.',
        1,
      );
    }
    this.connection = found ?? (await Connection.open(this.home));
    this.isLost = false;
    this.isStale = true;
    this.listen();
    if (!new StateFile(this.home).run(this.plan)?.flags.headless) return;
    // If this engine dies too, the next reconnection tries again.
    await this.connection.request('lend', { plan: this.plan, env: runEnvironment() }).catch(() => null);
  }
}
