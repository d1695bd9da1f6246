import * as z from 'zod';
import { plainOutput } from '../../text/printable.ts';
import { clip, lastLines, paragraphs } from '../../text/words.ts';
import { orNull } from '../response.ts';
import type { GitHubClient } from './client.ts';

const LOG_LINES = 60;

const QUERY = `query($id: ID!) {
  node(id: $id) { ... on CheckRun { title summary text detailsUrl checkSuite { app { slug } } } } }`;
const Output = z.object({
  node: z.object({
    title: z.string().nullable(),
    summary: z.string().nullable(),
    text: z.string().nullable(),
    detailsUrl: z.string().nullable(),
    checkSuite: z.object({ app: z.object({ slug: z.string() }).nullable() }),
  }),
});

/** What a check run says of itself, and the end of its log if it is a job of GitHub Actions. */
export async function readJobOutput(client: GitHubClient, root: string, id: string): Promise<string> {
  const { title, summary, text, detailsUrl, checkSuite } = (await client.query(QUERY, { id }, Output)).data.node;
  const job = checkSuite.app?.slug === 'github-actions' && /\/jobs?\/(\d+)/.exec(detailsUrl ?? '')?.[1];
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
