import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { TAG_VARIABLE } from '../../system/processes/end.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import type { Launch, LaunchRequest } from '../adapter.ts';
import { beforeFlags, takeOption, withoutFlags } from '../flags.ts';
import { generic } from '../generic.ts';
import { withPlaceholders } from '../prompts.ts';
import { withApiLog } from './failure.ts';
import { policyFor } from './policy.ts';
import { firstOf, PROJECT_SETTINGS, readSettings, readTrust, type Settings, userFolder } from './settings.ts';

/** This file exists only if klique passes the prompt and has hooks. Otherwise the profile runs as a generic program. */
export const PROMPT_FILE = 'gemini-prompt.txt';
/** An ad-hoc instance has no such file. */
export const POLICY_FILE = 'gemini-policy.toml';

const HOOKS = ['SessionStart', 'BeforeAgent', 'Notification', 'AfterTool', 'AfterAgent'];
/** Gemini CLI takes only one of these. */
const PICKS_CONVERSATION = ['-r', '--resume', '--session-id', '--session-file'];
const COMMAND = 'klique-message';
const VARIABLES = ['KLIQUE_ROLE', 'KLIQUE_TASK', 'KLIQUE_BRIEF', 'KLIQUE_REPORT', 'KLIQUE_BIN'];

export function launchGemini(request: LaunchRequest): Launch {
  const { env, worktree, folder, resume, headless } = request;
  const { project, layers } = readSettings(env, worktree);
  const trust = inheritedTrust(request);
  if (!canHook(request, layers)) return { ...generic.launch(request), env: trust };

  const argv = withMode(request);
  const policy = join(folder, POLICY_FILE);
  if (!request.isAdHoc) writeFileSync(policy, policyFor(request));
  // A --policy flag in the profile replaces the `policyPaths` setting.
  if (!request.isAdHoc && takeOption(argv, '--policy').value) argv.push('--policy', policy);
  const hasOwnPrompt =
    withPlaceholders(argv, null) || argv.some((arg) => /^(-[pi]|--prompt(-interactive)?)$/.test(arg));
  const path = resume && !hasOwnPrompt ? request.followUpPath : request.briefPath;
  const settings = withKliqueSettings(project, layers, request, policy, path ? 'BeforeAgent' : 'SessionStart');
  const asFile = (all: Settings) => ({ [PROJECT_SETTINGS]: JSON.stringify(all, null, 2) });
  if (hasOwnPrompt) return { ...generic.launch({ ...request, argv }), env: trust, lend: asFile(settings) };

  // Gemini CLI rewrites each @ in a plain prompt, but leaves the arguments of a custom command as they are.
  const prompt = join(folder, PROMPT_FILE);
  writeFileSync(prompt, path ? `/${COMMAND}\n\n${readFileSync(path, 'utf8')}` : '');
  const resumed = resume ? [...takeOption(argv, ...PICKS_CONVERSATION).rest, '--resume', resume] : argv;
  const flags = headless ? [...takeOption(resumed, '-o', '--output-format').rest, '-o', 'stream-json'] : resumed;
  const logged = hasOwnTelemetry(request, layers)
    ? null
    : withApiLog(flags, request.isSandboxed ? request.inbox : folder);
  return {
    argv: logged?.argv ?? flags,
    stdin: headless ? prompt : null,
    ...(path && !headless && { paste: prompt }),
    env: trust,
    lend: {
      ...asFile({ ...settings, ...(logged && { telemetry: logged.telemetry }) }),
      ...(path && { [`.gemini/commands/${COMMAND}.toml`]: commandFor(request) }),
    },
  };
}

/** Gemini CLI trusts by path, so a worktree lacks its checkout's trust. With --skip-trust alone it loads no hooks. */
function inheritedTrust({ argv, checkout, worktree, env }: LaunchRequest): Record<string, string> {
  const isTrusted = argv.includes('--skip-trust') || (readTrust(worktree, env) ?? readTrust(checkout, env));
  return isTrusted && !env.GEMINI_CLI_TRUST_WORKSPACE ? { GEMINI_CLI_TRUST_WORKSPACE: 'true' } : {};
}

/** Hooks cannot reach klique from Gemini CLI's sandbox. A linked .gemini may lead to the person's own settings. */
function canHook({ argv, env, worktree }: LaunchRequest, layers: readonly Settings[]): boolean {
  const setting = firstOf(layers, ({ tools }) => tools?.sandbox);
  const isSandboxed = env.GEMINI_SANDBOX
    ? !['0', 'false'].includes(env.GEMINI_SANDBOX.trim().toLowerCase())
    : argv.includes('-s') || argv.includes('--sandbox') || Boolean(setting);
  const isLink = (path: string) => lstatSync(join(worktree, path), { throwIfNoEntry: false })?.isSymbolicLink();
  const areOff = firstOf(layers, ({ hooksConfig }) => hooksConfig?.enabled) === false;
  return !isSandboxed && !areOff && !['.gemini', '.gemini/commands'].some(isLink);
}

function withMode({ argv, readOnly, autoyes }: LaunchRequest): string[] {
  if (!readOnly && !autoyes) return [...argv];
  const rest = withoutFlags(takeOption(argv, '--approval-mode').rest, '-y', '--yolo');
  return beforeFlags(rest, `--approval-mode=${readOnly ? 'default' : 'yolo'}`);
}

/** `lastNeeded` is the hook event by which Gemini CLI has read the files that klique put in the worktree. */
function withKliqueSettings(
  project: Settings,
  layers: readonly Settings[],
  { bin, env, isAdHoc, isSandboxed }: LaunchRequest,
  policy: string,
  lastNeeded: string,
): Settings {
  const hookOn = (event: string, args: string, matcher?: string) => {
    const own = project.hooks?.[event];
    const hook = { type: 'command', name: 'klique', command: `${shellQuote(bin)} ${args}` };
    return [event, [...(Array.isArray(own) ? own : []), { matcher, hooks: [hook] }]];
  };
  const givingBack = isSandboxed ? 'hook --ask-back' : 'hook --give-back';
  const hooks = HOOKS.map((event) => hookOn(event, event === lastNeeded ? givingBack : 'hook'));
  if (!isAdHoc) hooks.push(hookOn('BeforeTool', 'hook guard', 'run_shell_command'));
  // Any policyPaths take the place of the user's policy folder.
  const userPolicies = layers.some(({ policyPaths }) => policyPaths?.length) ? [] : [join(userFolder(env), 'policies')];
  // In GitHub Actions, Gemini CLI hides every variable that is not listed here from commands and hooks.
  const allowed = firstOf(layers, ({ security }) => security?.environmentVariableRedaction?.allowed) ?? [];
  const redaction = {
    ...project.security?.environmentVariableRedaction,
    allowed: [...allowed, ...VARIABLES, TAG_VARIABLE],
  };
  return {
    ...project,
    hooks: { ...project.hooks, ...Object.fromEntries(hooks) },
    ...(!isAdHoc && { policyPaths: [...(project.policyPaths ?? []), ...userPolicies, policy] }),
    security: { ...project.security, environmentVariableRedaction: redaction },
  };
}

/** Gemini CLI appends the command line, with all of its arguments, to this custom command's prompt. */
function commandFor({ isAdHoc }: LaunchRequest): string {
  const files = isAdHoc ? '' : ' Read the files that it names outside the workspace with `cat PATH`.';
  return stringify({
    description: 'A message from klique',
    prompt: `My message follows the line /${COMMAND}.${files}`,
  });
}

/** Telemetry can go to only one place, so klique does not use it if the person does. */
function hasOwnTelemetry({ env }: LaunchRequest, layers: readonly Settings[]): boolean {
  const hasVariable = Object.keys(env).some((name) => /^GEMINI_TELEMETRY_(ENABLED|OUTFILE|TARGET)$/.test(name));
  return hasVariable || firstOf(layers, ({ telemetry }) => telemetry?.enabled) === true;
}
