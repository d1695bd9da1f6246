import { exec } from '../../system/exec.ts';
import type { LaunchRequest } from '../adapter.ts';
import { takeOption, withoutFlags } from '../flags.ts';
import type { readConfig } from './config.ts';

const BYPASS = ['--dangerously-bypass-approvals-and-sandbox', '--yolo'];
const AUTOMATIC = ['--approve-for-me', '--full-auto'];
const PROBE_MS = 5000;

/** Which of the profile's arguments to keep, and which to add, so that the agent can write its report. */
export async function chooseSandbox(
  argv: readonly string[],
  request: LaunchRequest,
  config: ReturnType<typeof readConfig>,
  isExec: boolean,
): Promise<{ own: readonly string[]; added: string[] }> {
  const { inbox, readOnly, isAdHoc, writable = [] } = request;
  if (isAdHoc) return { own: argv, added: [] };
  const { value: flag, rest } = takeOption(argv.flatMap(splitShortOption), '-s', '--sandbox');
  const mode = modeOf(argv, flag) ?? config.permissions?.replace(/^:/, '') ?? config.sandboxMode;

  // In a container the sandbox may not start at all, and a reviewer in it could not even report.
  // klique's own keeps a reviewer from writing already.
  if (readOnly && mode === 'danger-full-access' && (request.isSandboxed || !(await canSandbox(request))))
    return { own: argv, added: [] };
  // With no mode, Codex is read-only until the folder is trusted, and exec never asks for that.
  const isReadOnly = mode ? mode === 'read-only' : config.trust === 'untrusted' || (isExec && !config.trust);
  if (readOnly || isReadOnly) {
    const kept = withoutFlags(takeOption(rest, '--add-dir').rest, ...BYPASS, ...AUTOMATIC);
    const paths = [inbox, ...writable].map((path) => `${JSON.stringify(path)}="write"`);
    const profile = [
      'default_permissions="klique"',
      `permissions.klique.filesystem={":root"="read",${paths.join(',')}}`,
    ];
    return {
      own: readOnly ? takeOption(kept, '-a', '--ask-for-approval').rest : kept,
      added: [...profile, ...(readOnly ? ['approval_policy="never"'] : [])].flatMap((setting) => ['-c', setting]),
    };
  }
  const onlyInbox = ['-c', `sandbox_workspace_write.writable_roots=${JSON.stringify([inbox])}`];
  // Every command fails if a writable root is read-only in klique's sandbox. That goes for /tmp, the person's own
  // roots, and an earlier inbox that a resumed conversation remembers from --add-dir.
  if (request.isSandboxed)
    return { own: argv, added: [...onlyInbox, '-c', 'sandbox_workspace_write.exclude_slash_tmp=true'] };
  // --add-dir adds to the person's own writable roots, but makes Codex exit where it would have asked for trust.
  if (mode || config.trust) return { own: argv, added: ['--add-dir', inbox] };
  return { own: argv, added: onlyInbox };
}

/** Codex takes `-sread-only` for `-s read-only`. */
function splitShortOption(arg: string): string[] {
  return /^-[sa][a-z-]+$/.test(arg) ? [arg.slice(0, 2), arg.slice(2)] : [arg];
}

function modeOf(argv: readonly string[], flag: string | undefined): string | undefined {
  if (argv.some((arg) => BYPASS.includes(arg))) return 'danger-full-access';
  if (argv.some((arg) => AUTOMATIC.includes(arg))) return 'workspace-write';
  const setting = /^(?:--config=)?(?:sandbox_mode|default_permissions)\s*=\s*["']?:?([\w-]+)/;
  return flag ?? argv.map((arg) => setting.exec(arg)?.[1]).findLast(Boolean);
}

/** Only a refusal by bubblewrap itself counts as no, so that no other fault lets a reviewer out. */
async function canSandbox({ argv: [program = ''], env, worktree }: LaunchRequest): Promise<boolean> {
  const args = ['-c', 'sandbox_mode="read-only"', 'sandbox', '--', '/bin/sh', '-c', ':'];
  const options = { cwd: worktree, env, abort: AbortSignal.timeout(PROBE_MS) };
  const probe = await exec(program, args, options).catch(() => null);
  return !probe?.code || !/^bwrap: /m.test(probe.stderr);
}
