import { createHash } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { KliqueError, messageOf } from '../errors.ts';
import { homeFolder } from '../system/home-folder.ts';
import type { Sandbox } from '../system/sandbox/sandbox.ts';

// The kernel cuts a socket's path at 104 bytes on macOS and 108 on Linux, and says nothing.
const MAX_SOCKET_FOLDER_BYTES = 88;

/** Where everything lies under KLIQUE_HOME. */
export class Home {
  readonly folder: string;
  readonly state: string;
  /** The sites, and the runs on them. */
  readonly farRuns: string;
  readonly worktrees: string;
  /** The klique command for agents, whose PATH may not have it. */
  readonly bin: string;
  readonly engineLock: string;
  readonly engineLog: string;
  readonly sockets: string;
  readonly engineSocket: string;
  readonly tmuxSocket: string;

  constructor(folder = homeFolder()) {
    this.folder = resolve(folder);
    this.state = this.path('state.json');
    this.farRuns = this.path('far-runs.json');
    this.worktrees = this.path('worktrees');
    this.bin = this.path('bin', 'klique');
    this.engineLock = this.path('engine', 'engine.lock');
    this.engineLog = this.path('engine', 'engine.log');
    const inside = this.path('engine');
    const hash = () => createHash('sha256').update(this.folder).digest('hex').slice(0, 16);
    const fits = Buffer.byteLength(inside) <= MAX_SOCKET_FOLDER_BYTES;
    this.sockets = fits ? inside : `/tmp/klique-${process.getuid?.()}-${hash()}`;
    this.engineSocket = join(this.sockets, 'engine.sock');
    this.tmuxSocket = join(this.sockets, 'tmux.sock');
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  run(id: string, ...parts: string[]): string {
    return this.path('runs', id, ...parts);
  }

  instance(id: string, ...parts: string[]): string {
    return this.path('instances', id, ...parts);
  }

  /** A sandbox on these terms, with this home out of its reach. `hidden` lies within what an agent may read. */
  sandbox(terms: Omit<Sandbox, 'home'> | null, ...hidden: string[]): Sandbox | null {
    const home = {
      folder: this.folder,
      hidden: [this.folder, this.sockets, ...hidden],
      unseen: this.path('engine'),
      bin: this.bin,
    };
    return terms && { ...terms, home };
  }

  /** Makes the folders, for this user alone. */
  create(): void {
    try {
      for (const folder of [this.path('engine'), this.path('runs'), this.path('bin'), this.worktrees, this.sockets]) {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
      }
      const { uid, mode } = statSync(this.folder);
      const isShared = (mode & 0o1000) !== 0 || this.folder === homedir();
      if (uid === process.getuid?.() && !isShared) chmodSync(this.folder, 0o700);
    } catch (error) {
      const cure = 'Set KLIQUE_HOME to a folder that you can write to.';
      throw new KliqueError(`klique cannot make its folder ${this.folder}: ${messageOf(error)}`, cure);
    }
    this.requirePrivateSockets();
  }

  /** A run's environment crosses these sockets, and under /tmp anyone could have made their folder first. */
  requirePrivateSockets(): void {
    const stats = this.sockets.startsWith(this.folder) ? null : lstatSync(this.sockets, { throwIfNoEntry: false });
    if (stats && (!stats.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) !== 0)) {
      throw new KliqueError(`${this.sockets} is not yours alone.`, 'Remove it, or use a shorter KLIQUE_HOME.');
    }
  }
}

/** A run's worktrees lie in a folder that is named for its repository and its id. */
export function runIdOf(worktree: string): string {
  return basename(dirname(worktree)).replace(/^.*-/, '');
}
