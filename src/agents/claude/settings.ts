import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { KliqueError, messageOf } from '../../errors.ts';
import { decodeText } from '../../system/encoding.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import type { LaunchRequest } from '../adapter.ts';
import { deniedPatterns } from '../permissions/rules.ts';

const HOOKS = ['SessionStart', 'UserPromptSubmit', 'PermissionRequest', 'PostToolUse', 'Stop', 'StopFailure'];
const EDITING = ['Edit', 'Write', 'NotebookEdit'];

const ALLOW = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
/** A question for the person arrives as a permission request too, and stays theirs to answer. */
const APPROVAL = {
  matcher: '^(?!AskUserQuestion$).*',
  hooks: [{ type: 'command', command: `echo ${shellQuote(JSON.stringify(ALLOW))}` }],
};

const list = z.array(z.string()).default([]);
/** The parts that klique adds to. The rest passes through. */
const settingsSchema = z.looseObject({
  hooks: z.record(z.string(), z.array(z.unknown())).default({}),
  permissions: z.looseObject({ allow: list, deny: list }).prefault({}),
  sandbox: z.looseObject({ filesystem: z.looseObject({ allowWrite: list }).prefault({}) }).prefault({}),
});
type Settings = z.infer<typeof settingsSchema>;

/**
 * klique's hooks and rules, which allow only what the report and the brief's files need. Claude Code heeds just the
 * last `--settings`, so they go on top of `own`, the value of the profile's.
 */
export function buildSettings(request: LaunchRequest, own: string | undefined): Settings {
  const { bin, inbox, readable, readOnly } = request;
  const settings = readSettings(own ?? '{}', request.checkout);
  const { hooks, permissions, sandbox } = settings;
  const hook = { hooks: [{ type: 'command', command: `${shellQuote(bin)} hook` }] };
  for (const name of HOOKS) hooks[name] = [...(hooks[name] ?? []), hook];
  if (request.autoyes) hooks.PermissionRequest?.push(APPROVAL);
  // Its own sandbox cannot mount a new /proc within klique's, which has one of its own already.
  if (request.isSandboxed) sandbox.enableWeakerNestedSandbox = true;
  if (request.isInSrt) sandbox.enabled = false;
  if (request.isAdHoc) return settings;
  const guard = { type: 'command', command: `${shellQuote(bin)} hook guard` };
  hooks.PreToolUse = [...(hooks.PreToolUse ?? []), { matcher: 'Bash|Monitor', hooks: [guard] }];
  permissions.allow.push(
    `Bash(${shellQuote(bin)} report *)`,
    ...[inbox, ...(request.writable ?? [])].map((folder) => `Edit(${pathPattern(folder)})`),
    ...readable.map((folder) => `Read(${pathPattern(folder)})`),
  );
  // A rule cannot give a reason as the guard does, but it also holds where hooks are switched off.
  const denied = deniedPatterns(shellQuote(bin)).map((pattern) => `Bash(${pattern})`);
  permissions.deny.push(...denied, ...(readOnly ? EDITING : []));
  sandbox.filesystem.allowWrite.push(inbox);
  return settings;
}

/** A rule's path is a gitignore pattern, and an absolute one starts with two slashes. */
function pathPattern(folder: string): string {
  return `/${folder.replace(/[[\]*]/g, '\\$&')}/**`;
}

/** `value` is JSON or a path. A path is read in the checkout, where no agent can have edited the file. */
function readSettings(value: string, checkout: string): Settings {
  const path = value.trimStart().startsWith('{') ? null : resolve(checkout, value);
  try {
    return settingsSchema.parse(JSON.parse(path ? decodeText(readFileSync(path)) : value));
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new KliqueError(`The agent's --settings (${path ?? 'JSON'}) cannot be used: ${problem}`, 'Correct it.');
  }
}
