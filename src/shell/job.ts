import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import type { Environment } from './environment.ts';
import { signal } from './processes.ts';

export interface JobOptions {
  cwd: string;
  env: Environment;
  /** Gets standard output and standard error. A file, not a pipe, so that no amount of output fills memory. */
  logPath: string;
  timeoutMs: number;
  abort: AbortSignal;
}

export interface JobResult {
  /** As a shell gives it: 128 plus the signal's number when one ended it. */
  code: number;
  timedOut: boolean;
}

const GRACE_MS = 3000;

// The engine holds the other end of descriptor 3, so the read ends when the engine does.
const DIE_WITH_ENGINE = '(trap "" TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-';
// Only this shell keeps the lock: a daemon that a hook starts must not inherit it.
const HOLD_LOCK = '"$@" 3<&-; exit $?';

/** Runs a shell command in a process group of its own, which ends with it, at the time limit, or with the engine. */
export function runCommand(command: string, options: JobOptions): Promise<JobResult> {
  return runGroup([DIE_WITH_ENGINE, 'sh', command], 'pipe', options);
}

/** Runs a program that is not safe to cut short. It outlives a dead engine, and holds the lock until it is done. */
export function runLocked(argv: readonly string[], lock: number, options: JobOptions): Promise<JobResult> {
  return runGroup([HOLD_LOCK, 'sh', ...argv], lock, options);
}

async function runGroup(script: string[], third: 'pipe' | number, options: JobOptions): Promise<JobResult> {
  const { cwd, env, logPath, timeoutMs, abort } = options;
  abort.throwIfAborted();
  const log = openSync(logPath, 'w', 0o600);
  const child = spawn('/bin/sh', ['-c', ...script], { cwd, env, detached: true, stdio: ['ignore', log, log, third] });
  closeSync(log);

  let timedOut = false;
  let killTimer: NodeJS.Timeout | undefined;
  const signalGroup = (name: NodeJS.Signals) => child.pid !== undefined && signal(-child.pid, name);
  const end = () => {
    signalGroup('SIGTERM');
    killTimer ??= setTimeout(() => signalGroup('SIGKILL'), GRACE_MS);
  };
  const limitTimer = setTimeout(() => {
    timedOut = true;
    end();
  }, timeoutMs);
  abort.addEventListener('abort', end);
  try {
    await once(child, 'exit');
  } finally {
    clearTimeout(limitTimer);
    clearTimeout(killTimer);
    abort.removeEventListener('abort', end);
    if (third === 'pipe' || killTimer) signalGroup('SIGKILL');
    child.stdio[3]?.destroy();
  }
  abort.throwIfAborted();
  return { code: child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL'], timedOut };
}
