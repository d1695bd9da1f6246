import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { plainOutput } from '../../text/printable.ts';
import { clip, lastLines, paragraphs } from '../../text/words.ts';
import type { Remark } from '../forge.ts';
import { changesRemark, ciRemark, threadRemarks } from '../remarks.ts';
import { orNull } from '../response.ts';
import { type GitHubClient, MAX_PAGES } from './client.ts';

const FAILED = new Set(['failure', 'error', 'timed_out', 'startup_failure']);
const LOG_LINES = 60;

const CheckRun = z.object({
  name: z.string(),
  conclusion: z.string().nullish(),
  html_url: z.string().nullish(),
  app: z.object({ slug: z.string().optional() }).nullish(),
  output: z.object({ title: z.string().nullish(), summary: z.string().nullish(), text: z.string().nullish() }),
});
const CheckRuns = z.object({ check_runs: z.array(CheckRun) }).transform((page) => page.check_runs);
const Status = z.object({
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});
const LatestStatuses = z.object({ statuses: z.array(Status) }).transform((page) => page.statuses);

const Author = z.object({ login: z.string() }).nullable();
/** A review has the same fields as a comment. */
const Comment = z.object({
  author: Author.transform((author) => author?.login ?? null),
  state: z.string(),
  body: z.string(),
  url: z.string(),
});
const COMMENT_FIELDS = 'author { login } state body url';
const Thread = z.object({
  isResolved: z.boolean(),
  path: z.string(),
  line: z.number().nullable(),
  originalLine: z.number().nullable(),
  comments: z.object({ nodes: z.array(Comment) }),
});
const THREAD_FIELDS = `isResolved path line originalLine comments(first: 100) { nodes { ${COMMENT_FIELDS} } }`;

/** `root` is the repository's path in the API, and `id` the pull request's GraphQL id. */
export async function fetchFeedback(client: GitHubClient, root: string, id: string, commit: string): Promise<Remark[]> {
  const commitPath = `${root}/commits/${encodeURIComponent(commit)}`;
  const [runs, statuses, reviews, threads] = await Promise.all([
    client.list(`${commitPath}/check-runs`, CheckRuns),
    client.list(`${commitPath}/status`, LatestStatuses),
    fetchConnection(client, id, 'latestOpinionatedReviews', COMMENT_FIELDS, Comment),
    fetchConnection(client, id, 'reviewThreads', THREAD_FIELDS, Thread),
  ]);
  const remarks: Remark[] = [];
  for (const run of runs) {
    if (!run.conclusion || !FAILED.has(run.conclusion)) continue;
    remarks.push(ciRemark(run.name, run.conclusion, await fetchOutput(client, root, run), run.html_url));
  }
  for (const { context, state, description, target_url: url } of statuses) {
    if (FAILED.has(state)) remarks.push(ciRemark(context, state, description ?? '', url));
  }
  remarks.push(...reviews.filter(({ state, body }) => state === 'CHANGES_REQUESTED' && body.trim()).map(changesRemark));
  for (const { isResolved, path, line, originalLine, comments } of threads) {
    const submitted = comments.nodes.filter(({ state }) => state !== 'PENDING');
    if (!isResolved) remarks.push(...threadRemarks(path, line ?? originalLine, submitted));
  }
  return remarks;
}

async function fetchOutput(client: GitHubClient, root: string, run: z.infer<typeof CheckRun>): Promise<string> {
  const { title, summary, text } = run.output;
  const job = run.app?.slug === 'github-actions' && /\/jobs?\/(\d+)/.exec(run.html_url ?? '')?.[1];
  const log = job && (await orNull(client.logTail(`${root}/actions/jobs/${job}/logs`)));
  const details = log || text;
  return paragraphs(title, summary && clip(summary, 2000), details && usefulEnd(details));
}

/** The last lines up to the failure. After that, a job's log has only its clean-up. */
function usefulEnd(log: string): string {
  const lines = plainOutput(log)
    .split('\n')
    .map((line) => clip(line.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/, ''), 200));
  const lastError = lines.findLastIndex((line) => line.startsWith('##[error]'));
  return lastLines(lines.slice(0, lastError < 0 ? undefined : lastError + 1).join('\n'), LOG_LINES);
}

/** Every page of one of a pull request's GraphQL lists. Only GraphQL tells which threads are resolved. */
async function fetchConnection<T>(client: GitHubClient, id: string, name: string, fields: string, node: z.ZodType<T>) {
  const query = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
    list: ${name}(first: 50, after: $after) { pageInfo { hasNextPage endCursor } nodes { ${fields} } } } } }`;
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
  const Page = z.object({ data: z.object({ node: z.object({ list: z.object({ pageInfo, nodes: z.array(node) }) }) }) });
  const all: T[] = [];
  let after: string | null = null;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const page: z.infer<typeof Page> = await client.call('POST', 'graphql', Page, { query, variables: { id, after } });
    const { list } = page.data.node;
    all.push(...list.nodes);
    if (!list.pageInfo.hasNextPage) return all;
    after = list.pageInfo.endCursor;
  }
  throw new KliqueError(`GitHub lists over ${MAX_PAGES} pages of ${name}.`, 'klique reads no more.', 1);
}
