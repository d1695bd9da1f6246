import * as z from 'zod';
import { maybeText, texts } from './common.ts';

const network = z.union([z.enum(['open', 'off']), texts]);
export type Network = z.infer<typeof network>;

/** The sandbox's terms, whether or not it is on. A path is absolute, or starts with `~/`. */
export const sandboxSchema = z.object({
  enabled: z.boolean().default(false),
  network: network.default('open'),
  agent_network: network.default('open'),
  writable: texts.default([]),
  readable: texts.default([]),
  hidden: texts.default([]),
  /** Those that it gets although they hold a forge's token or lead to a login. */
  variables: texts.default([]),
  wrapper: maybeText.default(null),
});
export type SandboxTerms = z.infer<typeof sandboxSchema>;

/** Null when project code runs without one. `flag` is `--sandbox` or `--no-sandbox`. */
export function termsInForce(terms: SandboxTerms, flag: boolean | undefined): SandboxTerms | null {
  return (flag ?? terms.enabled) ? { ...terms, enabled: true } : null;
}

/** The keys in which `after` lets project code do more than `before` does. */
export function widenedKeys(before: SandboxTerms, after: SandboxTerms): (keyof SandboxTerms)[] {
  const adds = (known: readonly string[], now: readonly string[]) => now.some((item) => !known.includes(item));
  const opens = (known: Network, now: Network) =>
    known !== 'open' && now !== 'off' && (now === 'open' || adds(known === 'off' ? [] : known, now));
  return [
    ...(before.enabled && !after.enabled ? (['enabled'] as const) : []),
    ...(['network', 'agent_network'] as const).filter((key) => opens(before[key], after[key])),
    ...(['writable', 'readable', 'variables'] as const).filter((key) => adds(before[key], after[key])),
    ...(adds(after.hidden, before.hidden) ? (['hidden'] as const) : []),
    ...(before.wrapper === after.wrapper ? [] : (['wrapper'] as const)),
  ];
}
