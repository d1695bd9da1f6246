import { describeNetwork } from '../wording/sandbox.ts';
import type { SandboxTerms } from '../workflow/state/sandbox.ts';

/** Tells an agent what will fail, so that it does not spend its turn on a way around. */
export function sandboxRule(terms: SandboxTerms, isReadOnly: boolean): string {
  const [own, ofChecks] = [terms.agent_network, terms.network].map(describeNetwork);
  return [
    `You are in a sandbox. ${isReadOnly ? 'This worktree is read-only, and you can write only to' : 'You can write only to this worktree, package caches and'} the temporary folder.`,
    'git can only read.',
    !isReadOnly && 'So use plain `mv` and `rm`, and `git show HEAD:PATH > PATH` to undo an edit.',
    'There are no credentials, no main checkout and no Docker, and nothing can be installed globally.',
    own !== 'open' && `The network is ${own}.`,
    ofChecks !== own && `For the checks the network is ${ofChecks}.`,
    'If the work needs more, say so in your report, and do not look for a way out.',
  ]
    .filter(Boolean)
    .join(' ');
}
