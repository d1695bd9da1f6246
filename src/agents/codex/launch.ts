import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readStored } from '../../system/files.ts';
import type { Launch, LaunchRequest } from '../adapter.ts';
import { takeOption, withoutFlags } from '../flags.ts';
import { fitsArgument, leadIn, promptFile, withPlaceholders } from '../prompts.ts';
import { conversationsFolder, realPathOf } from '../worktree-names.ts';
import { codexHome, readConfig } from './config.ts';
import { hookFlags, POLICY_VARIABLE } from './hooks.ts';
import { chooseSandbox } from './sandbox.ts';

const LAUNCH_FILE = 'codex-launch.json';
const EXEC = ['exec', 'e'];
/** With these subcommands the profile itself picks the conversation. */
const CONTINUING = ['resume', 'fork'];
const VALUE_OPTIONS = ['-p', '--profile', '-m', '--model', '-C', '--cd', '--add-dir', '-o'];
/** Started with no prompt, Codex first asks whether to install a newer version. */
const NO_UPDATE_DIALOG = ['-c', 'check_for_update_on_startup=false'];

const launchSchema = z.object({
  sessions: z.string(),
  /** What `sessions` leads to in the sandbox. */
  ownSessions: z.string().optional(),
  worktree: z.string(),
  resume: z.string().nullable(),
  launchedMs: z.number(),
  isExec: z.boolean(),
  isPasted: z.boolean(),
  isAdHoc: z.boolean(),
});
export type LaunchRecord = z.infer<typeof launchSchema>;

/** What the launch wrote down for `observe` and `usage`. */
export function readLaunchRecord(folder: string): LaunchRecord | null {
  return readStored(join(folder, LAUNCH_FILE), launchSchema);
}

/** The command line is: the profile's options, klique's, the subcommands, the prompt. */
export async function launchCodex(request: LaunchRequest): Promise<Launch> {
  const { env, resume, readOnly, isAdHoc } = request;
  const promptPath = promptFile(request);
  const { options, continuing, ownPrompt, hasExec } = splitProfile(request.argv, promptPath);
  const isExec = hasExec || request.headless;
  const config = readConfig(env, request.checkout, takeOption(options, '-p', '--profile').value);
  const { own, added } = await chooseSandbox(options, request, config, isExec);
  // A sandboxed reviewer can neither ask nor push, so it gets no hooks if Codex would stop to have them approved.
  const hooks = readOnly && added.length > 0 && !config.hasReviewedHooks ? [] : hookFlags(own);

  const text = ownPrompt ?? (promptPath && readFileSync(promptPath, 'utf8'));
  const prompt = passPrompt(text, ownPrompt ? null : promptPath, isExec);
  const launch: LaunchRecord = {
    sessions: join(codexHome(env), 'sessions'),
    ...(request.isSandboxed && { ownSessions: join(codexHome(env), conversationsFolder(request.worktree)) }),
    worktree: realPathOf(request.worktree),
    resume,
    launchedMs: Date.now(),
    isExec,
    isPasted: !!prompt.paste,
    isAdHoc,
  };
  writeFileSync(join(request.folder, LAUNCH_FILE), JSON.stringify(launch));
  // Codex's shared server would go on with a turn after its terminal has gone, and in another agent's environment.
  const modeFlags = request.headless ? ['--json'] : isExec ? [] : ['--no-daemon'];
  const argv = [
    ...withoutFlags(own, ...modeFlags),
    ...(isExec && !hasExec ? ['exec'] : []),
    ...modeFlags,
    ...added,
    ...hooks,
    ...(resume ? ['resume', resume] : continuing),
    ...prompt.argv,
  ];
  const policy = request.autoyes ? 'approve' : isAdHoc ? 'watch' : 'guard';
  return { ...prompt, argv, env: { [POLICY_VARIABLE]: policy } };
}

function splitProfile(argv: readonly string[], promptPath: string | null) {
  const isWord = (args: readonly string[], at: number) => at > 0 && !VALUE_OPTIONS.includes(args[at - 1] ?? '');
  const isPrompt = (arg: string, at: number) => isWord(argv, at) && /^(?!-|[\w.]+=).*\{(brief|prompt)\}/s.test(arg);
  const given = argv.find(isPrompt);
  const others = argv.filter((arg, index) => !isPrompt(arg, index) && arg !== '--' && arg !== '-');
  const rest = withPlaceholders(others, promptPath) ?? others;
  const subcommandAt = (names: string[]) => rest.findIndex((arg, at) => names.includes(arg) && isWord(rest, at));
  const end = subcommandAt(CONTINUING);
  return {
    options: end < 0 ? rest : rest.slice(0, end),
    continuing: end < 0 ? [] : rest.slice(end),
    hasExec: subcommandAt(EXEC) >= 0,
    // A bare placeholder gets the text itself, since Codex cuts short what it reads from a long file.
    ownPrompt: given && !/^\{\w+\}$/.test(given) ? withPlaceholders([given], promptPath)?.[0] : undefined,
  };
}

function passPrompt(text: string | null, path: string | null, isExec: boolean): Launch {
  if (!text) return { argv: [], stdin: null };
  if (path && isExec) return { argv: ['-'], stdin: path };
  // The terminal interface takes nothing on standard input.
  if (path && !fitsArgument(text)) return { argv: NO_UPDATE_DIALOG, stdin: null, paste: path };
  // Even as an argument, a prompt that starts with ! would run in a shell, outside the sandbox.
  return { argv: ['--', `${leadIn(text)}${text}`], stdin: null };
}
