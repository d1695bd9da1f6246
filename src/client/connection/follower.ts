import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../../errors.ts';
import { fullFolderOf, waitingForSpace } from '../../store/disk-space.ts';
import { HistoryReader } from '../../store/history.ts';
import { KnownRuns } from '../../store/known-runs.ts';
import { describeEntry } from '../../wording/history.ts';
import { isBusy } from '../../workflow/next.ts';
import { isLive } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import type { Context } from '../context.ts';
import { farNotes } from '../views/labels.ts';
import { type LiveCheck, liveCheckOf } from '../views/live-check.ts';
import { type Entry, type QuestionView, questionsAmong, type RunView, runView } from '../views/views.ts';
import type { Connection } from './connection.ts';
import { EngineLink } from './engine-link.ts';
import { ReadingPace } from './reading-pace.ts';

const MAX_RESTARTS = 2;
const LIVE_BYTES = 2000;
const ENDINGS = {
  stopped: {
    problem: 'The engine was stopped. Any agent goes on working.',
    cure: 'picks the run up again.',
  },
  replaced: { problem: 'Another version of klique has taken the run over.', cure: 'follows it again.' },
};

interface Reading {
  view: RunView;
  questions: QuestionView[];
  entries: Entry[];
}

/** Follows one run. The engine only says when to look: what it saved is the truth, so a restart loses nothing. */
export class Follower {
  private readonly link: EngineLink;
  private readonly pace = new ReadingPace();
  private history: HistoryReader | undefined;
  private isStale = false;
  private wasLost = false;
  private fullFolder: string | undefined;
  private farNotes: string[] = [];
  private wasUnreachable = false;
  private wake = () => {};

  /** It begins at the history's entry `after`, on the connection of the request that it follows. */
  constructor(
    private readonly context: Context,
    readonly plan: string,
    private readonly after: number,
    first: Connection,
    /** The run as it was before that request, which may have withdrawn it. */
    private lastRead?: Run,
  ) {
    this.link = new EngineLink(context, { first, maxRestarts: MAX_RESTARTS });
    this.link.listeners.add(() => {
      this.isStale = true;
      this.wasLost ||= this.link.state === 'lost';
      this.wake();
    });
  }

  /** Resolves when there may be something new to read. It fails once no engine will go on with the run. */
  async changed(): Promise<void> {
    await this.untilStale();
    if (this.pace.waitMs > 0) await sleep(this.pace.waitMs);
  }

  private async untilStale(): Promise<void> {
    if (this.wasLost && this.link.state === 'up') await this.restoreEnvironment();
    if (this.isStale) return;
    const { state, failure } = this.link;
    if (failure) throw failure;
    if (state === 'stopped' || state === 'replaced') {
      const command = this.lastRead ? runView(this.lastRead).resume_with : 'run';
      throw new KliqueError(ENDINGS[state].problem, `klique ${command} ${ENDINGS[state].cure}`, 1);
    }
    await new Promise<void>((resolve) => {
      this.wake = resolve;
    });
  }

  /** The run as it stands now, and its history since the last reading. */
  read(): Reading {
    this.isStale = false;
    const stored = new KnownRuns(this.context.home);
    const run = stored.run(this.plan);
    if (this.lastRead?.is_new && run?.id !== this.lastRead.id && !(run && isLive(run))) return withdrawn(this.lastRead);
    if (!run) throw new KliqueError(`klique no longer has a run of ${this.plan}.`, '', 1);
    this.lastRead = run;
    this.pace.noteReading(run.tasks.length);
    this.history ??= new HistoryReader(this.context.home, run.id, this.after);
    const entries = [
      ...this.history.upTo(run.last_entry).map(describeEntry),
      ...this.warnOfFullDisk(run),
      ...this.tellOfHost(run),
    ];
    return { view: runView(run), questions: questionsAmong(stored.list(), run), entries };
  }

  /** A check that was running at the last reading, with its latest output. A log grows with no notice from the engine. */
  liveCheck(): LiveCheck | null {
    const run = this.lastRead;
    return run ? liveCheckOf(this.context.home, run, run.tasks, LIVE_BYTES) : null;
  }

  close(): void {
    this.link.close();
  }

  /** The engine may have no disk space to put this in the history. */
  private warnOfFullDisk(run: Run): Entry[] {
    const before = this.fullFolder;
    this.fullFolder = isBusy(run) && !run.far ? fullFolderOf(run) : undefined;
    if (!this.fullFolder || before) return [];
    return [asEntry(run, 'warning', waitingForSpace(this.fullFolder))];
  }

  /** What happens on the way to a far run is in no history. The reason for an outage is told once. */
  private tellOfHost(run: Run): Entry[] {
    const { far } = run;
    if (!far) return [];
    const [told, wasUnreachable] = [this.farNotes, this.wasUnreachable];
    [this.farNotes, this.wasUnreachable] = [far.notes, far.unreachable !== null];
    const notes = farNotes({ far: { ...far, unreachable: wasUnreachable ? null : far.unreachable } });
    return [
      ...(wasUnreachable && !far.unreachable ? [asEntry(run, 'note', `${far.host} answers again.`)] : []),
      ...notes.filter((note) => !told.includes(note)).map((note) => asEntry(run, 'warning', note)),
    ];
  }

  /** A headless run's environment died with the last engine. If this one dies too, the next gets it. */
  private async restoreEnvironment(): Promise<void> {
    const [{ home, env }, { plan }] = [this.context, this];
    this.wasLost = false;
    if (env && new KnownRuns(home).run(plan)?.flags.headless)
      await this.link.connection?.request('restoreEnvironment', { plan, env }).catch(() => null);
  }
}

function asEntry({ last_entry: seq }: Run, event: Entry['event'], text: string): Entry {
  return { seq, at: new Date().toISOString(), event, task: null, key: null, text, detail: null };
}

/** Nothing is stored of a run that was declined, so its ending is made from how it last stood. */
function withdrawn(last: Run): Reading {
  const header = { seq: last.last_entry + 1, at: new Date().toISOString(), task: null, key: null };
  return {
    view: runView({ ...last, mode: 'stopped', question: null }),
    questions: [],
    entries: [describeEntry({ ...header, kind: 'stopped', had_started: false })],
  };
}
