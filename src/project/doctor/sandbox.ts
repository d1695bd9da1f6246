import { existsSync } from 'node:fs';
import { describeFailure, KliqueError, toFailure, unlessRefused } from '../../errors.ts';
import type { Home } from '../../store/home.ts';
import { homeOf } from '../../system/environment/environment.ts';
import { programsInConfig } from '../../system/git/config/programs.ts';
import type { Git } from '../../system/git/git.ts';
import { fromConfig } from '../../system/sandbox/path-rules.ts';
import { probeSandbox } from '../../system/sandbox/probe.ts';
import type { SandboxTerms } from '../../workflow/state/sandbox.ts';
import type { AgentSpec } from '../../workflow/state/settings.ts';
import { type Finding, ok, refusal, warning } from './finding.ts';

const BY_FLAG = 'To go without the sandbox, pass --no-sandbox.';

/** Throws, with the cure, unless the sandbox works and these agents can work in it. */
export async function requireSandbox(
  home: Home,
  terms: SandboxTerms | null,
  git: Git,
  agents: readonly AgentSpec[],
): Promise<void> {
  await unlessRefused(
    () => trySandbox(home, terms, git, agents),
    ({ problem, cure, exitCode }) => Promise.reject(new KliqueError(problem, `${cure}\n${BY_FLAG}`, exitCode)),
  );
}

/** Gives the names of its tools. */
async function trySandbox(home: Home, terms: SandboxTerms | null, git: Git, agents: readonly AgentSpec[]) {
  const sandbox = home.sandbox(terms);
  if (!sandbox) return [];
  const { agent_network: network } = sandbox;
  const cutOff =
    network !== 'open' &&
    (network === 'off' || network.length === 0) &&
    agents.find(({ adapter }) => adapter !== 'generic');
  if (cutOff) {
    const cure = 'Set sandbox.agent_network in your own config to "open", or to a list with its hosts.';
    throw new KliqueError(`With the sandbox's network off, ${cutOff.argv[0]} cannot reach its model.`, cure);
  }
  return probeSandbox(sandbox, git.folder, git.env);
}

/** Null if these terms would work, and otherwise why not, with the cure. */
export function findSandboxProblem(home: Home, terms: SandboxTerms, git: Git): Promise<string | null> {
  return trySandbox(home, terms, git, []).then(
    () => null,
    (error: unknown) => describeFailure(toFailure(error)),
  );
}

/** It is tried even when it is off, so that a person can see whether they could have it. */
export async function checkSandbox(home: Home, terms: SandboxTerms, git: Git): Promise<Finding[]> {
  try {
    const tools = (await trySandbox(home, terms, git, [])).join(' and ');
    if (!terms.enabled) return [ok('sandbox', `off; --sandbox would work, with ${tools}`)];
    return [ok('sandbox', `on, and works, with ${tools}`), ...(await checkGaps(terms, git))];
  } catch (error) {
    const finding = refusal('sandbox', error);
    return [
      terms.enabled
        ? { ...finding, cure: `${finding.cure}\n${BY_FLAG}` }
        : ok('sandbox', `off. ${finding.text} ${finding.cure}`),
    ];
  }
}

/** Where a sandbox that works will not do what its terms suggest. */
export async function checkGaps({ writable }: SandboxTerms, git: Git): Promise<Finding[]> {
  const missing = writable.filter((path) => !existsSync(fromConfig(path, homeOf(git.env))));
  const cure = 'Make it yourself, since nothing in the sandbox can.';
  return [
    ...missing.map((path) => warning('sandbox', `${path}, of sandbox.writable, does not exist.`, cure)),
    ...(await checkOutsidePrograms(git)),
  ];
}

/** klique's own git starts these, in the worktree. One that loads code from there would run an agent's. */
async function checkOutsidePrograms(git: Git): Promise<Finding[]> {
  const cure = 'That is safe unless it runs or imports a file of the worktree.';
  return (await programsInConfig(git)).map((line) =>
    warning('sandbox', `git runs this outside the sandbox: ${line}`, cure),
  );
}
