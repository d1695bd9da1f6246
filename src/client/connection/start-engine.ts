import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { EXIT_DISK_FULL } from '../../store/disk-space.ts';
import { basicEnvironment } from '../../system/environment/environment.ts';
import { type Context, toolEnv } from '../context.ts';

// Status 0 is a clean stop or a lock that is taken, and 2 a refusal that a restart would only repeat.
// The limit counts early deaths in a row, so a crash loop ends and a long night's few crashes do not.
// A full disk is waited out. An upgrade may remove the Node that this began with.
const RESTART_LOOP = `
deaths=0
while [ $deaths -lt 30 ]; do
  born=$(date +%s)
  if [ -x "$1" ]; then "$@"; else node "$2" "$3"; fi
  status=$?
  case $status in 0|2) exit $status;; ${EXIT_DISK_FULL}) sleep 2; continue;; esac
  if [ $(($(date +%s) - born)) -lt 10 ]; then deaths=$((deaths + 1)); else deaths=1; fi
  sleep 0.1
done
exit 1`;

/** Starts an engine that outlives this process and its terminal, under a shell that restarts it when it dies. */
export function startEngine(context: Context): ChildProcess {
  const { home } = context;
  home.create();
  const log = openSync(home.engineLog, 'a', 0o600);
  // By default V8 lets its young generation grow to 48 MB, and an idle process may never give that back.
  const engine = [process.execPath, '--max-semi-space-size=2', fileURLToPath(new URL('engine.js', import.meta.url))];
  const env = { ...basicEnvironment(toolEnv(context)), KLIQUE_HOME: home.folder };
  const restarter = spawn('/bin/sh', ['-c', RESTART_LOOP, 'klique-supervisor', ...engine], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  restarter.unref();
  return restarter;
}
