import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../errors.ts';
import { readEnds, readIfPresent } from '../system/files.ts';
import { runCommand, runLocked } from '../system/runner/process-group.ts';
import { plainOutput } from '../text/printable.ts';
import { clip, duration, indent, lastLines } from '../text/words.ts';
import { withoutCredentials } from './address.ts';
import type { Forge, ForgeApi, ForgeContext, NewPullRequest, Opened } from './forge.ts';
import { orNull } from './response.ts';

// The shell writes down the start and the exit status, since it outlives an engine that dies.
const RECORD = ': > "$2" && { /bin/sh -c "$1"; echo $? > "$3"; }';
const LOOK = 'Look on the forge whether the pull request exists. A retry runs the command again.';

type Files = Record<'body' | 'log' | 'started' | 'exit', string>;

/** The config's `pr_command`. With an `api`, a pull request that is open already is found first. */
export function commandForge(context: ForgeContext, command: string, api: ForgeApi | null): Forge {
  const file = (name: string) => join(context.folder, name);
  const files = { body: file('pr-body.md'), log: file('pr.log'), started: file('pr.started'), exit: file('pr.exit') };
  return {
    name: 'pr_command',
    api,
    async open(request) {
      const existing = api && (await orNull(api.find(request.head)));
      if (existing?.state === 'open') return { ...existing, wasOpen: true };
      return readResult(files, request) ?? run(context, command, files, request);
    },
  };
}

async function run(context: ForgeContext, command: string, files: Files, request: NewPullRequest) {
  const { cwd, lock, timeoutMs, abort } = context;
  const wasCutShort = existsSync(files.started) && readExitCode(files) === null;
  rmSync(files.started, { force: true });
  rmSync(files.exit, { force: true });
  if (wasCutShort) throw failure('was started, and ended without a result', files, LOOK);

  writeFileSync(files.body, request.body);
  // The request reaches the command as variables, so none of its text is ever read by the shell.
  const env = {
    ...context.env,
    KLIQUE_PR_TITLE: request.title,
    KLIQUE_PR_BODY_FILE: files.body,
    KLIQUE_PR_HEAD: request.head,
    KLIQUE_PR_BASE: request.base,
    KLIQUE_PR_DRAFT: request.draft ? '1' : '',
  };
  const argv = ['/bin/sh', '-c', RECORD, 'sh', command, files.started, files.exit];
  const options = { cwd, env, logPath: files.log, timeoutMs, abort };
  const { timedOut } = await (lock === null ? runCommand(argv, options) : runLocked(argv, lock, options));

  const result = readResult(files, request);
  if (result) return result;
  const code = readExitCode(files);
  if (code !== null && !timedOut) throw failure(`failed (exit status ${code})`, files, '');
  // This error warns that a pull request may exist, so the next retry may run the command again.
  rmSync(files.started, { force: true });
  throw failure(timedOut ? `timed out after ${duration(timeoutMs)}` : 'ended without a result', files, LOOK);
}

/** The pull request that the command last opened, whichever engine started it. Null when it opened none. */
function readResult(files: Files, { title, body, base }: NewPullRequest): Opened | null {
  const code = readExitCode(files);
  if (code === null) return null;
  const output = readOutput(files);
  // If the branch has a pull request already, as when the agent opened one, gh fails and prints its URL.
  const printed =
    code === 0
      ? output.match(/https?:\/\/[^\s"'<>]+/g)?.at(-1)
      : /already exists:\s+(https?:\/\/\S+)/.exec(output)?.[1];
  if (code !== 0 && !printed) return null;
  const url = printed?.replace(/[.,;)]+$/, '') ?? null;
  const number = /\/(?:pulls?|pull-?requests?|merge_requests)\/(\d+)\/?$/.exec(url ?? '')?.[1];
  const opened = { number: number ? Number(number) : null, url, title, body, base, headCommit: null };
  return { ...opened, state: 'open', ...(code !== 0 && { wasOpen: true }) };
}

function readExitCode(files: Files): number | null {
  const text = readIfPresent(files.exit) ?? '';
  return /^\d+\n$/.test(text) ? Number(text) : null;
}

function readOutput(files: Files): string {
  return existsSync(files.log) ? withoutCredentials(plainOutput(readEnds(files.log, 0, 8000))) : '';
}

function failure(ending: string, files: Files, cure: string): KliqueError {
  const lines = lastLines(readOutput(files), 15).split('\n');
  const output = indent(lines.map((line) => clip(line, 200)).join('\n'), '    ');
  return new KliqueError(`pr_command ${ending}:`, [output, `Log: ${files.log}`, cure].filter(Boolean).join('\n'), 1);
}
