import { setTimeout as sleep } from 'node:timers/promises';
import { fullFolderOf, waitingForRoom } from '../store/room.ts';
import type { Engine } from './engine.ts';
import { announce } from './notify.ts';

const LOOK_MS = 500;

/** By plan, the folder that the person has been told of. A run's ops all wait, and one of them speaks. */
const announced = new Map<string, string>();

/** Holds an op back while a disk that its run writes to is full. */
export class RoomWatch {
  /** What has failed since may have failed for that reason. */
  wasFull = false;

  constructor(
    private readonly engine: Engine,
    private readonly plan: string,
    private readonly abort: AbortSignal,
  ) {}

  get fullFolder(): string | undefined {
    const run = this.engine.unfinished[this.plan];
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
      this.engine.dispatch(this.plan, { type: 'noted', key: null, text, isWarning: false });
    }
    return hasWaited;
  }

  /** The history may have no room for this, so clients look at the disk themselves. */
  private tell(folder: string): void {
    const { engine, plan } = this;
    const run = engine.unfinished[plan];
    if (!run || announced.has(plan)) return;
    announced.set(plan, folder);
    announce(run, waitingForRoom(folder), engine.environments.get(run.id));
    engine.emit('changed');
  }
}
