import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { basicEnvironment } from '../../system/environment/environment.ts';
import { readEnds, readStored, writeAtomic } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { tryLock } from '../../system/lock.ts';
import { ERRORS_FILE, exitCodeIn, OUTPUT_FILE } from '../../system/runner/launcher.ts';
import type { Pane } from '../../system/tmux/session.ts';
import { plainOutput } from '../../text/printable.ts';
import type { Host } from './host.ts';
import { readableOutput } from './readable-output.ts';

const TAIL_BYTES = 20_000;
const SCREEN_BYTES = 4000;

const currentSchema = z.object({ pid: z.int(), attempt: z.string() });

/** Stands in for a tmux session. It runs a task's agents as plain processes, which outlive the engine all the same. */
export class Headless implements Host {
  /** `folder` holds the task's attempts, and `name` tells this host from another that the task has at the same time. */
  constructor(
    private readonly folder: string,
    private readonly name = 'headless',
  ) {}

  /** It lives for as long as its launcher holds a lock. A process id alone may be another's after a reboot. */
  async pane(): Promise<Pane | null> {
    const current = readStored(this.currentPath, currentSchema);
    if (!current) return null;
    const { pid, attempt } = current;
    const hasExited = () => exitCodeIn(join(this.folder, attempt)) !== null;
    const lock = hasExited() ? null : await tryLock(this.lockOf(attempt));
    if (lock !== null) closeSync(lock);
    if (lock !== null && !hasExited()) return null;
    return {
      id: '',
      pid,
      attempt,
      isDead: hasExited(),
      isAttached: false,
      wasTypedIn: false,
      wasVisited: false,
      size: '',
    };
  }

  async spawn([program = '', ...args]: readonly string[], attempt: string): Promise<void> {
    mkdirSync(join(this.folder, attempt), { recursive: true, mode: 0o700 });
    // A launcher from before a crash may still wait on the old file for its environment.
    rmSync(this.lockOf(attempt), { force: true });
    const lock = await tryLock(this.lockOf(attempt));
    if (lock === null) throw new KliqueError(`${this.lockOf(attempt)} is locked.`, 'Retry.', 1);
    const env = { ...basicEnvironment(), TERM: 'dumb' };
    const child = spawn(program, args, { cwd: '/', env, detached: true, stdio: ['ignore', 'ignore', 'ignore', lock] });
    closeSync(lock);
    await once(child, 'spawn');
    child.unref();
    writeAtomic(this.currentPath, JSON.stringify({ pid: child.pid, attempt }));
  }

  /** It has no screen, so the end of its output stands in. The sizes make that change whenever it prints. */
  async screen({ attempt }: Pane): Promise<string> {
    const logs = this.logsOf(attempt);
    const sizes = logs.map((path) => statsOf(path)?.size).join();
    return [sizes, ...logs.map((path) => plainOutput(readEnds(path, 0, SCREEN_BYTES)))].join('\n');
  }

  async scrollback({ attempt }: Pane): Promise<string> {
    const paths = this.logsOf(attempt);
    return plainOutput(paths.map((path) => readableOutput(readEnds(path, 0, TAIL_BYTES)).trim()).join('\n')).trim();
  }

  async kill(): Promise<void> {
    rmSync(this.currentPath, { force: true });
  }

  async forgetTyping(): Promise<void> {}

  async submit(): Promise<void> {
    throw new KliqueError('Nothing can be pasted to a headless agent.', '', 1);
  }

  private get currentPath(): string {
    return join(this.folder, `${this.name}.json`);
  }

  private logsOf(attempt: string): string[] {
    const paths = [OUTPUT_FILE, ERRORS_FILE].map((name) => join(this.folder, attempt, name));
    return paths.filter((path) => statsOf(path)?.isFile());
  }

  private lockOf(attempt: string): string {
    return join(this.folder, attempt, 'alive');
  }
}
