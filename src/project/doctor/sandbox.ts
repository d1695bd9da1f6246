import { describeFailure, KliqueError, toFailure } from '../../errors.ts';
import type { Home } from '../../store/home.ts';
import { programsInConfig } from '../../system/git/config/programs.ts';
import type { Git } from '../../system/git/git.ts';
import { probeSandbox } from '../../system/sandbox/probe.ts';
import type { SandboxTerms } from '../../workflow/state/sandbox.ts';
import type { AgentSpec } from '../../workflow/state/settings.ts';
import { type Finding, ok, refusal, warning } from './finding.ts';

/** Throws, with the cure, unless the sandbox works and these agents can work in it. Gives the names of its tools. */
export async function requireSandbox(home: Home, terms: SandboxTerms | null, git: Git, agents: readonly AgentSpec[]) {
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
  return requireSandbox(home, terms, git, []).then(
    () => null,
    (error: unknown) => describeFailure(toFailure(error)),
  );
}

/** It is tried even when it is off, so that a person can see whether they could have it. */
export async function checkSandbox(home: Home, terms: SandboxTerms, git: Git): Promise<Finding[]> {
  try {
    const tools = (await requireSandbox(home, terms, git, [])).join(' and ');
    if (!terms.enabled) return [ok('sandbox', `off; --sandbox would work, with ${tools}`)];
    return [ok('sandbox', `on, and works, with ${tools}`), ...(await checkOutsidePrograms(git))];
  } catch (error) {
    const finding = refusal('sandbox', error);
    return [terms.enabled ? finding : ok('sandbox', `off. ${finding.text} ${finding.cure}`)];
  }
}

/** klique's own git starts these, in the worktree. One that loads code from there would run an agent's. */
export async function checkOutsidePrograms(git: Git): Promise<Finding[]> {
  const cure = 'That is safe unless it runs or imports a file of the worktree.';
  return (await programsInConfig(git)).map((line) =>
    warning('sandbox', `git runs this outside the sandbox: ${line}`, cure),
  );
}
