import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { orElse } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { signal } from '../processes/end.ts';

export interface CommandOptions {
  cwd: string;
  env: Environment;
  /** Gets standard output and standard error. A file, not a pipe, so that no amount of output fills memory. */
  logPath: string;
  timeoutMs: number;
  abort: AbortSignal;
}

export interface CommandResult {
  /** As a shell gives it: 128 plus the signal's number when one ended it. */
  code: number;
  timedOut: boolean;
}

export interface Finished extends CommandResult {
  passed: boolean;
  /** Says how it ended, as in "exit status 1". */
  ending: string;
  log: string;
}

const GRACE_MS = 3000;
const MAX_LOG_BYTES = 24 * 2 ** 20;
const KEPT_LOG_BYTES = 2 ** 20;
const LOG_CHECK_MS = 250;

// The engine holds the other end of descriptor 3, so the read fails when the engine dies.
const DIE_WITH_ENGINE = '(trap "" TERM; read _ <&3 || kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';
// Only this shell keeps the lock: a daemon that a hook starts must not inherit it.
export const HOLD_LOCK = '"$@" 3<&-; exit $?';

/** Runs a program in a process group of its own, which ends with it, at the time limit, or with the engine. */
export function runCommand(argv: readonly string[], options: CommandOptions): Promise<CommandResult> {
  return runGroup([DIE_WITH_ENGINE, 'sh', ...argv], 'pipe', options);
}

/** Runs a program that is not safe to cut short. It outlives a dead engine, and holds the lock until it is done. */
export function runLocked(argv: readonly string[], lock: number, options: CommandOptions): Promise<CommandResult> {
  return runGroup([HOLD_LOCK, 'sh', ...argv], lock, options);
}

async function runGroup(script: string[], third: 'pipe' | number, options: CommandOptions): Promise<CommandResult> {
  const { cwd, env, logPath, timeoutMs, abort } = options;
  abort.throwIfAborted();
  writeFileSync(logPath, '', { mode: 0o600 });
  // Appending lets the command write on after its log has been shortened.
  const log = openSync(logPath, 'a');
  const child = spawn('/bin/sh', ['-c', ...script], { cwd, env, detached: true, stdio: ['ignore', log, log, third] });
  closeSync(log);

  let timedOut = false;
  let isKilled = false;
  let killTimer: NodeJS.Timeout | undefined;
  const signalGroup = (name: NodeJS.Signals) => child.pid !== undefined && signal(-child.pid, name);
  const end = () => {
    signalGroup('SIGTERM');
    killTimer ??= setTimeout(() => {
      isKilled = true;
      signalGroup('SIGKILL');
    }, GRACE_MS);
  };
  const limitTimer = setTimeout(() => {
    timedOut = true;
    end();
  }, timeoutMs);
  const logTimer = setInterval(() => shortenLog(logPath), LOG_CHECK_MS);
  abort.addEventListener('abort', end);
  try {
    await once(child, 'exit');
    if (killTimer && child.pid !== undefined) {
      // The shell goes at once. The grace is for the programs under it, such as a git with locks to remove.
      const guard = child.stdio[3];
      if (guard instanceof Writable) guard.on('error', () => {}).write('\n');
      while (!isKilled && hasMembers(child.pid)) await sleep(10);
    }
  } finally {
    clearInterval(logTimer);
    shortenLog(logPath);
    clearTimeout(limitTimer);
    clearTimeout(killTimer);
    abort.removeEventListener('abort', end);
    if (third === 'pipe' || killTimer) signalGroup('SIGKILL');
    child.stdio[3]?.destroy();
  }
  abort.throwIfAborted();
  return { code: child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL'], timedOut };
}

function hasMembers(group: number): boolean {
  return orElse(() => process.kill(-group, 0), false);
}

/** Keeps a log's two ends, so that a command that prints without end cannot fill the disk before its time is up. */
export function shortenLog(path: string): void {
  let file: number | undefined;
  try {
    file = openSync(path, 'r+');
    const { size } = fstatSync(file);
    if (size <= MAX_LOG_BYTES) return;
    const tail = Buffer.alloc(KEPT_LOG_BYTES);
    readSync(file, tail, 0, tail.length, size - tail.length);
    const rest = Buffer.concat([Buffer.from('\n[… too much output: its middle is left out …]\n'), tail]);
    ftruncateSync(file, KEPT_LOG_BYTES + writeSync(file, rest, 0, rest.length, KEPT_LOG_BYTES));
  } catch {
    // A log that was removed is no reason to end the engine.
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
