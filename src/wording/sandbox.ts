import type { Network, SandboxTerms } from '../workflow/state/sandbox.ts';

/** What is writable and reachable, a line for each. */
export function describeSandbox(terms: SandboxTerms | 'off'): string {
  if (terms === 'off') return 'none, by --no-sandbox: agents and checks can do all that you can';
  const { writable, readable, hidden, variables, wrapper } = terms;
  const [network, ofAgents] = [terms.network, terms.agent_network].map(describeNetwork);
  const usual = ['the worktree', 'a temporary folder', 'package caches', "an agent's login and conversations"];
  return [
    wrapper && `through ${wrapper}, which decides what holds of this`,
    `writable: ${[...usual, ...writable].join(', ')}`,
    `hidden: ${['your checkout', "klique's state", 'credential folders', 'forge tokens', ...hidden].join(', ')}`,
    readable.length + variables.length > 0 && `shown all the same: ${[...readable, ...variables].join(', ')}`,
    `network: ${network}${ofAgents === network ? '' : `; for agents, ${ofAgents}`}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function describeNetwork(network: Network): string {
  if (typeof network === 'string') return network;
  return network.length > 0 ? `only ${network.join(', ')}` : 'off';
}
