import * as z from 'zod';
import { messageOf } from '../../errors.ts';
import type { Forge, ForgeContext, NewPullRequest, PullRequest, Target } from '../forge.ts';
import { CommonIssue, issueFrom } from '../issues.ts';
import { CommonPull, openOnce, pullRequestOf } from '../pulls.ts';
import { GitHubClient, githubHost } from './client.ts';
import { githubFeedback } from './feedback.ts';

const Repository = z.object({ full_name: z.string(), name: z.string(), owner: z.object({ login: z.string() }) });
type Repository = z.infer<typeof Repository>;

const Pull = CommonPull.extend({
  merged_at: z.string().nullish(),
  head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
});

/** `guessNote` is added to each failure when it is only a guess that the remote is on GitHub. */
export function github(context: ForgeContext, { site, repository, fork: forkName }: Target, guessNote?: string): Forge {
  const client = new GitHubClient(context, site && githubHost(new URL(site).host), guessNote);
  // gh fills these placeholders in from the checkout.
  const baseName = repository ?? '{owner}/{repo}';
  const known = new Map<string, Repository>();

  /** A remote's URL keeps working after a rename, but a search by its old owner finds nothing. */
  async function lookUp(name: string): Promise<Repository> {
    const found = known.get(name) ?? (await client.call('GET', `repos/${name}`, Repository));
    known.set(name, found);
    return found;
  }

  const root = async () => `repos/${(await lookUp(baseName)).full_name}`;
  const locate = () => lookUp(baseName).then(({ owner, name }) => ({ owner: owner.login, name }));

  /** The branch's pull requests, newest first. */
  async function listPulls(branch: string, state: 'open' | 'all'): Promise<PullRequest[]> {
    const source = await lookUp(forkName ?? baseName);
    const query = new URLSearchParams({ head: `${source.owner.login}:${branch}`, state });
    const pulls = await client.list(`${await root()}/pulls?${query}`, z.array(Pull));
    return pulls.filter(({ head }) => head.ref === branch && head.repo?.full_name === source.full_name).map(fromGitHub);
  }

  async function create({ title, body, head, base, draft }: NewPullRequest): Promise<PullRequest> {
    const fields = { title, body, head, base, draft };
    const path = `${await root()}/pulls`;
    const post = async (more: object) => fromGitHub(await client.call('POST', path, Pull, { ...fields, ...more }));
    if (!forkName) return post({});
    const [fork, target] = [await lookUp(forkName), await lookUp(baseName)];
    // The owner alone does not tell a fork from its parent in one organisation.
    const from = {
      head: `${fork.owner.login}:${head}`,
      ...(fork.owner.login === target.owner.login && { head_repo: fork.full_name }),
    };
    return post(from).catch((error: unknown) => {
      // By default maintainers may push to the branch, which not every login can grant.
      if (!messageOf(error).includes('fork_collab')) throw error;
      return post({ ...from, maintainer_can_modify: false });
    });
  }

  return {
    name: 'GitHub',
    open: (request) => openOnce(request, async (head) => (await listPulls(head, 'open'))[0] ?? null, create),
    api: {
      checkLogin: async () => void (await lookUp(baseName)),
      async find(head) {
        const pulls = await listPulls(head, 'all');
        return pulls.find(({ state }) => state === 'open') ?? pulls[0] ?? null;
      },
      read: async (number) => fromGitHub(await client.call('GET', `${await root()}/pulls/${number}`, Pull)),
      edit: async (number, changes) =>
        void (await client.call('PATCH', `${await root()}/pulls/${number}`, Pull, changes)),
      async readIssue(number) {
        const { full_name: name } = await lookUp(baseName);
        const issue = await issueFrom(client.call('GET', `repos/${name}/issues/${number}`, CommonIssue));
        // gh follows the redirect to an issue that has been transferred.
        return issue && !issue.url.includes(`/${name}/`) ? { ...issue, state: 'moved' } : issue;
      },
      ...githubFeedback(client, locate),
    },
  };
}

function fromGitHub(pull: z.infer<typeof Pull>): PullRequest {
  return pullRequestOf(pull, Boolean(pull.merged_at));
}
