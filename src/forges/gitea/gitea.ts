import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { shownUrl } from '../address.ts';
import type { Forge, ForgeContext, NewPullRequest, PullRequest, Target } from '../forge.ts';
import { CommonIssue, issueFrom } from '../issues.ts';
import { openOnce } from '../pulls.ts';
import { GiteaClient, type GiteaKind } from './client.ts';
import { giteaFeedback } from './feedback.ts';
import { DRAFT_MARK, fromGitea, Pull } from './pull.ts';

/** The API cannot list by branch, and an old repository has too many closed pull requests to read them all. */
const MAX_CLOSED_SEARCHED = 500;

// A pull request that the server cannot load is listed as null.
const Pulls = z.array(Pull.nullable());

/** Forgejo has the same API. */
export function gitea(context: ForgeContext, { site, repository, fork }: Target, kind: GiteaKind = 'gitea'): Forge {
  const remote = shownUrl(context.baseUrl);
  if (!site) throw new KliqueError(`${remote} does not tell the forge's address.`, 'Set "forge_url" in the config.', 1);
  if (!repository) throw new KliqueError(`${remote} does not end in OWNER/NAME.`, "Correct the remote's URL.", 1);
  const client = new GiteaClient(context, kind, site, repository);
  const forkOwner = fork?.split('/')[0];
  const isOurs = ({ head, base }: Pull) =>
    forkOwner ? head.repo?.owner.login.toLowerCase() === forkOwner.toLowerCase() : head.repo_id === base.repo_id;

  async function search(branch: string, state: Pull['state']): Promise<PullRequest | null> {
    let seen = 0;
    for await (const pull of client.list(`pulls?state=${state}`, Pulls)) {
      if (pull?.head.label === branch && isOurs(pull)) return fromGitea(pull);
      if (state === 'closed' && ++seen >= MAX_CLOSED_SEARCHED) break;
    }
    return null;
  }

  async function create({ title, body, head, base, draft }: NewPullRequest): Promise<PullRequest> {
    const mark = draft && !DRAFT_MARK.test(title) ? 'WIP: ' : '';
    const fields = { title: mark + title, body, head: forkOwner ? `${forkOwner}:${head}` : head, base };
    return fromGitea(await client.call('POST', 'pulls', Pull, fields));
  }

  return {
    name: client.name,
    open: (request) => openOnce(request, (head) => search(head, 'open'), create),
    api: {
      async checkLogin() {
        // A public repository would answer without a token.
        client.requireToken();
        await client.call('GET', 'pulls?state=open&limit=1', Pulls);
      },
      find: async (head) => (await search(head, 'open')) ?? search(head, 'closed'),
      read: async (number) => fromGitea(await client.call('GET', `pulls/${number}`, Pull)),
      edit: async (number, changes) => void (await client.call('PATCH', `pulls/${number}`, Pull, changes)),
      async readIssue(number) {
        const issue = await issueFrom(client.call('GET', `issues/${number}`, CommonIssue));
        // A visitor gets the same answer for a private repository as for a missing issue.
        if (!issue) client.requireToken();
        return issue;
      },
      ...giteaFeedback(client),
    },
  };
}

export const forgejo = (context: ForgeContext, target: Target) => gitea(context, target, 'forgejo');
