import { setTimeout as sleep } from 'node:timers/promises';
import { fullFolderOf, waitingForSpace } from '../../store/disk-space.ts';
import { announce } from '../notifications/run-news.ts';
import type { Runs } from './runs.ts';

const LOOK_MS = 500;
const REFUSED_MS = 3000;

/** By plan, the folder that the person has been told of. A run's ops all wait, and one of them speaks. */
const announced = new Map<string, string>();

/** Holds an op back while a disk that its run writes to is full. */
export class DiskWatch {
  /** What has failed since may have failed for that reason. */
  wasFull = false;
  private wasRefused = false;

  constructor(
    private readonly runs: Runs,
    private readonly plan: string,
    private readonly abort: AbortSignal,
  ) {}

  get fullFolder(): string | undefined {
    const run = this.runs.unfinished[this.plan];
    return run && fullFolderOf(run);
  }

  /** Says whether it had to wait. */
  async wait(): Promise<boolean> {
    let hasWaited = false;
    for (let folder = this.fullFolder; folder; folder = this.fullFolder) {
      this.wasFull = hasWaited = true;
      this.tell(folder);
      await sleep(LOOK_MS, null, { signal: this.abort });
    }
    const folder = announced.get(this.plan);
    if (folder && announced.delete(this.plan)) {
      const text = `The disk that holds ${folder} was full. There is room again, and the run goes on.`;
      this.runs.note(this.plan, text);
    }
    return hasWaited;
  }

  /** Waits after a save has failed on a disk that is not full, as under a quota. No question can be saved then. */
  async waitAfterRefusal(): Promise<void> {
    const { runs, plan } = this;
    const run = runs.unfinished[plan];
    const message = `klique cannot write to ${runs.home.folder}: its disk is full, or your quota is used up. The run goes on by itself once there is room.`;
    if (run && !this.wasRefused) announce(run, message, runs.environments.get(run.id));
    this.wasRefused = this.wasFull = true;
    await sleep(REFUSED_MS, null, { signal: this.abort }).catch(() => null);
  }

  /** The history may have no room for this, so clients look at the disk themselves. */
  private tell(folder: string): void {
    const { runs, plan } = this;
    const run = runs.unfinished[plan];
    if (!run || announced.has(plan)) return;
    announced.set(plan, folder);
    announce(run, waitingForSpace(folder), runs.environments.get(run.id));
    runs.emit('changed');
  }
}
