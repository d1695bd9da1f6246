import * as z from 'zod';
import { type Network, type SandboxTerms, sandboxSchema, widenedKeys } from '../../workflow/state/sandbox.ts';

const MAX_ITEMS = 200;

const list = (item: z.ZodString) => z.array(item).max(MAX_ITEMS);
const paths = list(z.string().regex(/^(?:~$|~?\/)[^\0\n]*$/, { error: 'expected a path that starts with / or ~/' }));
const host = z.string().regex(/^(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::\d{1,5})?$/i, {
  error: 'expected a host such as "example.com", "*.example.com" or "127.0.0.1:8080"',
});
const network = z.union([z.enum(['open', 'off']), list(host)], { error: 'expected "open", "off" or a list of hosts' });

const terms = z
  .strictObject(
    {
      enabled: z
        .boolean()
        .describe('With `false`, these terms apply only when you pass `--sandbox`. By default, `true`.'),
      network: network.describe(
        'What checks, set-up and hooks may reach: anything, nothing, or a list of hosts. By default, `open`.',
      ),
      agent_network: network.describe('What agents may reach. By default, the same as `network`.'),
      writable: paths.describe('More paths that project code may write to. Each starts with `/` or `~/`.'),
      readable: paths.describe('Hidden paths that it may read after all, with any tokens in them.'),
      hidden: paths.describe('More paths to hide.'),
      variables: list(z.string().regex(/^[A-Za-z_]\w*$/, { error: "expected a variable's name" })).describe(
        'Variables to let through, of those that the sandbox takes away.',
      ),
      wrapper: z.string().trim().min(1).describe('A command of yours that runs its arguments in a container.'),
    },
    { error: ({ code }) => (code === 'invalid_type' ? 'expected true, false or an object' : undefined) },
  )
  .partial();

/** A union would report a fault inside the object as "invalid input". */
export const sandboxSetting = z.preprocess((value) => (typeof value === 'boolean' ? { enabled: value } : value), terms);
type Setting = z.infer<typeof terms>;

/** The person's own terms, and over them those of the repository's that narrow the sandbox. */
export function mergeSandbox(own: Setting | undefined, ofRepo: Setting | undefined, warnings: string[]): SandboxTerms {
  const base = sandboxSchema.parse(own ? withDefaults(own) : {});
  if (!ofRepo) return base;
  const asked = sandboxSchema.parse({
    ...base,
    ...withDefaults(ofRepo),
    hidden: [...base.hidden, ...(ofRepo.hidden ?? [])],
  });
  const widened = widenedKeys(base, asked);
  for (const key of widened.filter((one) => one !== 'agent_network' || ofRepo.agent_network)) {
    const name = key === 'enabled' ? 'turn the sandbox off' : `widen sandbox.${key}`;
    warnings.push(`The repository's config would ${name}, which only your own config can do.`);
  }
  return sandboxSchema.parse({
    ...asked,
    ...Object.fromEntries(widened.map((key) => [key, base[key]])),
    network: common(base.network, asked.network),
    agent_network: common(base.agent_network, asked.agent_network),
  });
}

function withDefaults(setting: Setting): Setting {
  return { enabled: true, ...(setting.network && { agent_network: setting.network }), ...setting };
}

function common(one: Network, other: Network): Network {
  if (one === 'off' || other === 'off') return 'off';
  if (one === 'open' || other === 'open') return one === 'open' ? other : one;
  return one.filter((name) => other.includes(name));
}
