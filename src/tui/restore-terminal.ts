import { spawn } from 'node:child_process';

// Mouse, focus and paste reports, the keyboard protocols, line wrap, the alternate screen, the cursor.
const RESTORE =
  '\x1b[?2026l\x1b[?1006l\x1b[?1004l\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?2004l\x1b[<u\x1b[>4;0m\x1b[?7h\x1b[0m\x1b[?1049l\x1b[?25h';

/**
 * After SIGKILL or an abort no handler runs, so a sleeping shell waits for this process's pipe to close. It leaves
 * the tty's modes alone: the person's shell resets those when a job is killed, and may be reading a line by then.
 */
export function restoreTerminalIfKilled(): void {
  const guard = spawn('/bin/sh', ['-c', 'read _ || printf %s "$1"', 'klique-restore', RESTORE], {
    stdio: ['pipe', 'inherit', 'ignore'],
    detached: true,
    cwd: '/',
    env: {},
  });
  // The screen works without it.
  guard.on('error', () => {});
  process.on('exit', () => guard.kill('SIGKILL'));
}
