import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { KliqueError } from '../../errors.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { type Environment, findProgram, homeOf } from '../environment/environment.ts';
import { markSandboxed } from '../git/worktrees/sandboxed.ts';
import { expandHome } from '../paths.ts';
import { inBubblewrap } from './bubblewrap.ts';
import { gitSetUp } from './git-rules.ts';
import { rulesFor } from './rules.ts';
import type { Command, Needs, Network, Request, Sandbox } from './sandbox.ts';
import { inSrt } from './srt.ts';
import { variablesForWrapper } from './wrapper.ts';

const HELD_BACK = 'KLIQUE_INSIDE_';

const INSTALL = {
  bwrap: 'Install bubblewrap, for example with: sudo apt-get install bubblewrap',
  srt: 'Install it with: npm install -g @anthropic-ai/sandbox-runtime\nIt needs ripgrep, and on Linux also bubblewrap and socat.',
  wrapper: 'Correct sandbox.wrapper in your config.',
};

interface Place {
  /** The person's checkout. */
  repo: string;
  /** The person's environment, as it was given. */
  env: Environment;
  /** For the sandbox's files. It is emptied. */
  folder: string;
  hasTerminal?: boolean;
  /** A file to give the program as standard input. */
  stdin?: string | null;
}

export function toolFor({ wrapper }: Pick<Sandbox, 'wrapper'>, network: Network): keyof typeof INSTALL {
  if (wrapper) return 'wrapper';
  return process.platform === 'linux' && typeof network === 'string' ? 'bwrap' : 'srt';
}

/** The command that runs this one in the sandbox. It throws if that cannot be had. */
export function wrap(sandbox: Sandbox, command: Command, needs: Needs, place: Place): Command {
  const { repo, env, folder, hasTerminal = false, stdin } = place;
  const network = needs.isAgent ? sandbox.agent_network : sandbox.network;
  const tool = toolFor(sandbox, network);
  const [name = tool, ...flags] = sandbox.wrapper ? split(sandbox.wrapper) : [];
  const program = findProgram(expandHome(name, homeOf(env)), env, '/');
  if (!program) throw new KliqueError(`The sandbox needs ${name}, which was not found.`, INSTALL[tool], 1);
  if (tool === 'srt' && network === 'open') {
    const cure = 'List the hosts in sandbox.network, or name a sandbox.wrapper.';
    throw new KliqueError('On this system the sandbox uses srt, which has no open network.', cure, 1);
  }
  markSandboxed(command.cwd);
  // srt leaves files in its working folder if the sandbox may write there.
  const cwd = join(folder, 'outside');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  // The sandbox has a temporary folder of its own.
  const { TMPDIR: _, CLAUDE_CODE_TMPDIR: _claude, ...inside } = command.env;
  const { outside, restore } = holdBack({ ...inside, KLIQUE_SANDBOX: sandbox.home.folder }, env);
  const enter = `${restore}${gitSetUp(repo)}cd "$1" || exit 125; shift; exec "$@"${stdin ? ` < ${shellQuote(stdin)}` : ''}`;
  const request: Request = {
    rules: rulesFor(sandbox, repo, env, command, needs),
    argv: ['/bin/sh', '-c', enter, 'klique', command.cwd, ...command.argv],
    env: command.env,
    network,
    folder,
    hasTerminal,
  };
  if (tool === 'wrapper')
    return { argv: [program, ...flags, ...request.argv], cwd, env: { ...outside, ...variablesForWrapper(request) } };
  return { argv: (tool === 'srt' ? inSrt : inBubblewrap)(program, request), cwd, env: outside };
}

/**
 * A variable such as PATH or NODE_OPTIONS may lead into the worktree, and must not act on the sandbox's own programs.
 * So what differs from the person's environment travels under another name, and `restore` sets it inside.
 */
function holdBack(inside: Environment, own: Environment): { outside: Environment; restore: string } {
  const outside: Environment = {};
  let restore = '';
  for (const [name, value] of Object.entries(inside)) {
    const isHeld = own[name] !== value && /^(?!KLIQUE_)[A-Za-z_]\w*$/.test(name);
    outside[isHeld ? HELD_BACK + name : name] = value;
    if (!isHeld) continue;
    if (name === 'PATH' && own.PATH) outside.PATH = own.PATH;
    restore += `export ${name}="$${HELD_BACK}${name}"; unset ${HELD_BACK}${name}; `;
  }
  return { outside, restore };
}
