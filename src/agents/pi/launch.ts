import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Launch, LaunchRequest } from '../adapter.ts';
import { takeOption, withoutFlags } from '../flags.ts';
import { fitsArgument, promptFile, withPlaceholders } from '../prompts.ts';
import { READING_TOOLS, RULES_VARIABLE } from './rules.ts';
import { sessionFolder } from './state.ts';

export function launchPi(request: LaunchRequest): Launch {
  const { resume, readOnly, isAdHoc, headless } = request;
  const promptPath = promptFile(request);
  const [program = '', ...flags] = withoutBarePrompt(request.argv);
  const filled = withPlaceholders(flags, promptPath);
  let own = filled ?? flags;
  if (resume || readOnly) own = withoutConversation(own);
  if (readOnly) own = withoutFlags(takeOption(own, '--tools', '-t').rest, '--no-tools', '-nt');
  if (headless) own = withoutFlags(takeOption(own, '--mode').rest, '--print', '-p');
  if (request.isSandboxed) own = [...takeOption(own, '--session-dir').rest, '--session-dir', sessionFolder(request)];
  const argv = [
    program,
    ...own,
    ...['--extension', fileURLToPath(new URL('pi-extension.mjs', import.meta.url))],
    ...(readOnly ? ['--tools', [...READING_TOOLS, 'bash'].join(',')] : []),
    // Unlike --session-id, this fails when the conversation is gone, and klique then starts over with the whole brief.
    ...(resume ? ['--session', resume] : []),
    ...(headless ? ['--print'] : []),
    ...(promptPath && !filled ? ['--', ...promptArguments(promptPath, isAdHoc)] : []),
  ];
  return { argv, stdin: null, env: { [RULES_VARIABLE]: readOnly ? 'review' : isAdHoc ? 'none' : 'task' } };
}

/** A placeholder that is the whole prompt gets the text itself, since pi cuts short what it reads from a long file. */
function withoutBarePrompt(argv: readonly string[]): string[] {
  const isValue = (index: number) => argv[index - 1]?.endsWith('system-prompt');
  return argv.filter((arg, index) => arg !== '--' && (isValue(index) || !/^@?\{(brief|prompt)\}$/.test(arg)));
}

function withoutConversation(flags: readonly string[]): string[] {
  const { rest } = takeOption(flags, '--session', '--session-id', '--fork');
  return withoutFlags(rest, '--continue', '-c', '--resume', '-r');
}

/** pi puts the whole of an @file into the prompt, and takes none of it for a command. */
function promptArguments(path: string, isAdHoc: boolean): string[] {
  const text = isAdHoc ? readFileSync(path, 'utf8') : null;
  return text && fitsArgument(text) && !text.startsWith('@') ? [text] : [`@${path}`, 'Do what this file says.'];
}
