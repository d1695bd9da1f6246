import * as z from 'zod';
import type { Issue } from './forge.ts';
import { Refused } from './refused.ts';

/** The fields of an issue that GitHub's API and Gitea's have in common. */
export const CommonIssue = z.object({
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  title: z.string(),
  body: z.string().nullish(),
  user: z.object({ login: z.string() }).nullish(),
  pull_request: z.object({}).nullish(),
});

/** Null when the forge has no such issue, has deleted it, or hides it from this login. */
export async function issueFrom(request: Promise<z.infer<typeof CommonIssue>>): Promise<Issue | null> {
  try {
    const { html_url: url, state, title, body, user, pull_request: pull } = await request;
    return { url, state: pull ? 'pull_request' : state, title, body: body ?? '', author: user?.login ?? 'ghost' };
  } catch (error) {
    if (error instanceof Refused && [404, 410].includes(error.response.status)) return null;
    throw error;
  }
}
