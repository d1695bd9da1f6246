import type { Home } from '../../store/home.ts';
import type { Git } from '../../system/git/git.ts';
import type { SandboxTerms } from '../../workflow/state/sandbox.ts';
import type { AgentSpec } from '../../workflow/state.ts';
import { checkFreeHands, checkRefusals, checkTrust } from './agents.ts';
import { checkHooks, checkSigning } from './commits.ts';
import { checkDelivery, type ForgeSettings } from './delivery.ts';
import { checkFilters } from './filters.ts';
import { asWarning, orRefusal, withoutSecrets } from './finding.ts';
import { checkDisk } from './machine.ts';
import { checkGaps } from './sandbox.ts';

// The limit is short because the engine takes no other request meanwhile.
const REMOTE_MS = 4000;

interface NewRun {
  home: Home;
  settings: ForgeSettings;
  /** The agents that get a terminal, and so could show a dialog. */
  agents: readonly AgentSpec[];
  /** Only these keep the flags that grant permissions. */
  implementers: readonly AgentSpec[];
  sandbox: SandboxTerms | null;
  /** Null unless the run would push. */
  remotes: { push: string; pr: string } | null;
}

/** The cheap part of `klique doctor`, as warnings for the start question. It starts no agent and refuses nothing. */
export async function warningsBeforeRun(
  git: Git,
  { home, settings, agents, implementers, sandbox, remotes }: NewRun,
): Promise<string[]> {
  const findings = await Promise.all([
    checkSigning(git, false),
    orRefusal('hooks', () => checkHooks(git)),
    orRefusal('filters', () => checkFilters(git, false)),
    remotes ? checkDelivery(git, remotes, settings, REMOTE_MS) : [],
    sandbox ? checkGaps(sandbox, git) : checkFreeHands(implementers),
    checkRefusals(implementers, git.env),
    checkTrust(agents, git.folder, git.env),
    checkDisk([home.folder, git.folder]),
  ]);
  return findings
    .flat()
    .filter(({ level }) => level !== 'ok')
    .map((finding) => withoutSecrets(finding, git.env))
    .map(asWarning);
}
