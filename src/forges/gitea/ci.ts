import * as z from 'zod';
import { type CheckRun, ciFrom } from '../ci.ts';
import type { Ci } from '../look.ts';
import { unlessDenied } from '../refused.ts';
import type { GiteaClient } from './client.ts';

/** Actions end a status's name in the event, which differs between a pull request and its base. */
const EVENT = / \((push|pull_request(_target)?)\)$/;

const Status = z.object({
  context: z.string(),
  status: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});
const LatestStatuses = z.object({ statuses: z.array(Status).nullish() }).transform(({ statuses }) => statuses ?? []);

export async function readCi(client: GiteaClient, commit: string): Promise<Ci | null> {
  const statuses = await unlessDenied(client.listAll(`commits/${encodeURIComponent(commit)}/status`, LatestStatuses));
  return statuses && ciFrom(statuses.map((status) => fromStatus(client.site, status)));
}

function fromStatus(
  site: string,
  { context, status, description, target_url: link }: z.infer<typeof Status>,
): CheckRun {
  const ended = status === 'failure' || status === 'error' ? 'failed' : 'passed';
  return {
    name: context.replace(EVENT, ''),
    state: status === 'pending' ? 'pending' : ended,
    outcome: status,
    // Gitea's own Actions give a link without the host.
    url: link?.startsWith('/') && URL.canParse(link, site) ? new URL(link, site).href : link || null,
    readOutput: async () => description ?? '',
  };
}
