import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { indent, lastLines } from '../../text/words.ts';
import type { Environment } from '../environment/environment.ts';
import { exec } from '../exec.ts';
import { readIfPresent } from '../files.ts';
import { makeTempFolder } from '../temp-files.ts';
import { despiteFailedMounts } from './bubblewrap.ts';
import type { Sandbox } from './sandbox.ts';
import { withoutLogins } from './variables.ts';
import { toolFor, wrap } from './wrap.ts';

const LIMIT_MS = 20_000;
/** Its arguments are a folder that is meant to be read-only, and a file that is meant to be hidden. */
const SCRIPT =
  '{ touch "$1/file" && echo write; cat "$2"; command -v git >/dev/null || echo git; echo end; } 2>/dev/null > found';

const CURES = {
  bwrap:
    'It needs user namespaces. On Ubuntu 24.04 and later, give bwrap an AppArmor profile that allows them; in a container, the runtime has to. See docs/sandbox.md.',
  srt: 'srt needs ripgrep, and on Linux also bubblewrap and socat.',
  wrapper:
    'It has to make the mounts of KLIQUE_SANDBOX_MOUNTS and no others, and run its arguments. See docs/sandbox.md.',
};

/** Runs a command in each kind of sandbox that these terms call for, and throws unless it was confined. Gives the tools' names. */
export async function probeSandbox(sandbox: Sandbox, repo: string, env: Environment): Promise<string[]> {
  const tools = new Map(
    [true, false].map((isAgent) => [toolFor(sandbox, isAgent ? sandbox.agent_network : sandbox.network), isAgent]),
  );
  for (const [tool, isAgent] of tools) {
    const problem = await findProblem(sandbox, repo, env, isAgent);
    if (problem)
      throw new KliqueError(
        `The sandbox cannot be had: ${tool === 'wrapper' ? sandbox.wrapper : tool} ${problem}`,
        CURES[tool],
        1,
      );
  }
  return [...tools.keys()];
}

async function findProblem(sandbox: Sandbox, repo: string, env: Environment, isAgent: boolean): Promise<string | null> {
  const root = makeTempFolder('probe');
  try {
    // As an attempt's inbox lies in its folder, and that in klique's own.
    const hidden = join(root, 'hidden');
    const readOnly = join(hidden, 'read-only');
    const cwd = join(readOnly, 'work');
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(hidden, 'file'), 'read\n');
    const command = {
      argv: ['/bin/sh', '-c', SCRIPT, 'sh', readOnly, `${hidden}/file`],
      cwd,
      env: withoutLogins(env, sandbox.variables),
    };
    const terms = { ...sandbox, hidden: [...sandbox.hidden, hidden] };
    const abort = AbortSignal.timeout(LIMIT_MS);
    const run = () => {
      const outer = wrap(terms, command, { isAgent, read: [readOnly] }, { repo, env, folder: join(root, 'sandbox') });
      const [program = '', ...args] = outer.argv;
      return exec(program, args, { ...outer, abort }).catch(() => null);
    };
    const ended = await despiteFailedMounts(run, (result) => result?.stderr ?? '');
    const found = readIfPresent(join(cwd, 'found'))?.split('\n') ?? [];
    if (!ended && abort.aborted) return `did not end within ${LIMIT_MS / 1000} s.`;
    if (!ended) return 'could not be started. If it is a script, see that the program in its first line exists.';
    if (ended.code !== 0)
      return `failed with exit status ${ended.code}.\n${indent(lastLines(ended.stderr.trim(), 5))}`.trimEnd();
    if (!found.includes('end')) return 'did not run a command in its folder.';
    if (found.includes('write') || found.includes('read')) return 'let a command use files that it should not.';
    return found.includes('git') ? 'has no git.' : null;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
