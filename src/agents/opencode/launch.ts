import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type ParseError, parse } from 'jsonc-parser';
import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import type { Launch, LaunchRequest } from '../adapter.ts';
import { beforeFlags, takeOption, withoutFlags } from '../flags.ts';
import { generic } from '../generic.ts';
import { deniedPatterns, REVIEWER } from '../permissions/rules.ts';
import { pointerTo, promptFile, withPlaceholders } from '../prompts.ts';
import { pluginSource, type Rules } from './plugin.ts';
import { ownDatabase } from './state.ts';

export const PLUGIN_FILE = 'opencode-plugin.js';
export const PASTE_FILE = 'opencode-paste.txt';

const configSchema = z.looseObject({ plugin: z.array(z.unknown()).default([]) });

export function launchOpencode(request: LaunchRequest): Launch {
  const { argv, env, folder, resume } = request;
  const database = request.isSandboxed ? { OPENCODE_DB: ownDatabase(request) } : undefined;
  // With --pure, or attached to a server, opencode loads no plugin of klique's.
  const isPure = argv.includes('--pure') || /^(1|true)$/i.test(env.OPENCODE_PURE ?? '');
  if (isPure || argv.some((arg) => /^(attach$|--attach(=|$))/.test(arg)))
    return { ...generic.launch(request), env: database };

  const path = promptFile(request);
  const plugin = join(folder, PLUGIN_FILE);
  const swap = path ? { line: pointerTo(path), path } : null;
  const ownerPath = join(request.isSandboxed ? request.inbox : folder, 'opencode-pid');
  const guard = request.isAdHoc ? null : request.bin;
  writeFileSync(plugin, pluginSource({ inbox: request.inbox, ownerPath, swap, guard, rules: rulesFor(request) }));
  const OPENCODE_CONFIG_CONTENT = withPlugin(env.OPENCODE_CONFIG_CONTENT, plugin);

  const own = resume ? withoutFlags(takeOption(argv, '-s', '--session').rest, '-c', '--continue', '--fork') : argv;
  const flags = [...own, ...(resume ? ['--session', resume] : []), ...(request.autoyes ? ['--auto'] : [])];
  const start =
    request.headless || argv.includes('run') ? launchInRunMode(flags, path) : launchInTerminal(flags, path, request);
  return { ...start, env: { OPENCODE_CONFIG_CONTENT, ...database } };
}

function launchInRunMode(flags: readonly string[], path: string | null): Launch {
  const { value: message, rest } = takeOption(flags, '--prompt');
  const argv = [...(rest.includes('run') ? rest : beforeFlags(rest, 'run')), ...(message ? [message] : [])];
  const filled = withPlaceholders(argv, path);
  if (filled || !path) return { argv: filled ?? argv, stdin: null };
  // `opencode run` appends standard input to its arguments.
  return { argv, stdin: path };
}

/** The prompt is one line, which the plugin swaps for the brief. A brief on standard input would disable the keyboard. */
function launchInTerminal(flags: readonly string[], path: string | null, { resume, folder }: LaunchRequest): Launch {
  const { value, rest } = takeOption(flags, '--prompt');
  const argv = withPlaceholders(rest, path) ?? rest;
  if (!path) return { argv: value && !resume && !withPlaceholders([value], null) ? [...flags] : argv, stdin: null };
  const line = value ? (withPlaceholders([value], path)?.[0] ?? `${value}\n\n${pointerTo(path)}`) : pointerTo(path);
  if (!resume) return { argv: [...argv, `--prompt=${line}`], stdin: null };
  // opencode drops --prompt when it resumes.
  writeFileSync(join(folder, PASTE_FILE), line);
  return { argv, stdin: null, paste: join(folder, PASTE_FILE) };
}

/** A permission's name is a pattern too. With a `*` after each name, these rules add to the person's and replace none. */
function rulesFor({ isAdHoc, readOnly, bin, inbox, readable, writable = [], worktree }: LaunchRequest): Rules {
  if (isAdHoc) return {};
  const all = (action: 'allow' | 'deny', patterns: string[]) => Object.fromEntries(patterns.map((p) => [p, action]));
  const inside = (folders: string[]) => folders.map((folder) => `${folder}/*`);
  // opencode matches an edit by its path from the worktree.
  const edits = (folders: string[]) => inside(folders.map((folder) => relative(worktree, folder)));
  const reading = REVIEWER.commands.map((command) => `${command} *`);
  const writing = ['*>*', `*${REVIEWER.writingOption}*`];
  const forReviewer = (rules: Rules[string]) => (readOnly ? rules : {});
  return {
    'bash*': {
      ...forReviewer({ '*': 'deny', ...all('allow', reading), ...all('deny', writing) }),
      ...all('deny', deniedPatterns(shellQuote(bin))),
      [`${shellQuote(bin)} report *`]: 'allow',
    },
    'edit*': {
      ...forReviewer({ '*': 'deny' }),
      ...all('deny', edits(readable)),
      ...all('allow', edits([inbox, ...writable])),
    },
    'external_directory*': { ...forReviewer({ '*': 'deny' }), ...all('allow', inside([inbox, ...readable])) },
    ...(readOnly && { 'question*': { '*': 'deny' } }),
  };
}

/** The person's OPENCODE_CONFIG_CONTENT may hold a key, so it stays in the environment and is never written down. */
function withPlugin(own: string | undefined, plugin: string): string {
  const errors: ParseError[] = [];
  const config = configSchema.safeParse(parse(own?.trim() || '{}', errors, { allowTrailingComma: true })).data;
  if (!config || errors.length > 0) {
    throw new KliqueError(
      'OPENCODE_CONFIG_CONTENT is not a JSON object with a list as its "plugin", so klique cannot add its own.',
      'Correct it or unset it.',
    );
  }
  return JSON.stringify({ ...config, plugin: [...config.plugin, pathToFileURL(plugin).href] });
}
