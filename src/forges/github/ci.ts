import * as z from 'zod';
import { type CheckRun, ciFrom } from '../ci.ts';
import type { Ci } from '../look.ts';
import { unlessDenied } from '../refused.ts';
import type { GitHubClient } from './client.ts';
import { Connection } from './graphql.ts';
import { readJobOutput } from './job-output.ts';

/** Any other outcome is pending, as it is to gh. */
const STATES = new Map<string, CheckRun['state']>([
  ...['success', 'neutral', 'skipped'].map((outcome) => [outcome, 'passed'] as const),
  ...['failure', 'error', 'timed_out', 'startup_failure', 'action_required'].map((one) => [one, 'failed'] as const),
  ['cancelled', 'cancelled'],
]);

const Status = z.object({
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});
const Job = z.object({
  id: z.string(),
  name: z.string(),
  conclusion: z.string().nullable(),
  startedAt: z.string().nullable(),
  completedAt: z.string().nullable(),
  detailsUrl: z.string().nullable(),
  checkSuite: z.object({
    workflowRun: z.object({ event: z.string(), workflow: z.object({ name: z.string() }) }).nullable(),
  }),
});
type Job = z.infer<typeof Job>;

const CHECKS = new Connection(
  'StatusCheckRollup',
  'contexts',
  `... on StatusContext { context state description target_url: targetUrl }
  ... on CheckRun {
    id name conclusion startedAt completedAt detailsUrl checkSuite { workflowRun { event workflow { name } } } }`,
  z.union([Status, Job]),
);

export const COMMIT_FIELDS = `oid statusCheckRollup { id ${CHECKS.selection()} }`;
export const Commit = z.object({
  oid: z.string(),
  statusCheckRollup: z.object({ id: z.string(), contexts: CHECKS.schema }).nullable(),
});
type Commit = z.infer<typeof Commit>;

const LatestStatuses = z.object({ statuses: z.array(Status) }).transform((page) => page.statuses);

/** `root` is the repository's path in the API. `isWithheld` says that GitHub refused a part of the commit. */
export async function readCi(client: GitHubClient, root: string, commit: Commit, isWithheld: boolean) {
  const rollup = commit.statusCheckRollup;
  if (!rollup && !isWithheld) return ciFrom([]);
  if (!rollup) {
    const path = `${root}/commits/${encodeURIComponent(commit.oid)}/status`;
    return partial((await unlessDenied(client.list(path, LatestStatuses)))?.map(fromStatus) ?? []);
  }
  const checks = await CHECKS.readAll(client, rollup.id, rollup.contexts);
  const jobs = newestRuns(checks.filter((check) => check !== null && 'name' in check));
  const statuses = checks.filter((check) => check !== null && 'context' in check);
  const runs = [...jobs.map((job) => fromJob(client, root, job)), ...statuses.map(fromStatus)];
  return checks.includes(null) ? partial(runs) : ciFrom(runs);
}

function partial(readable: CheckRun[]): Ci | null {
  return readable.length > 0 ? { ...ciFrom(readable), isPartial: true } : null;
}

/** An edit or a label starts a workflow again on the same commit, and GitHub keeps listing the earlier run. */
function newestRuns(jobs: Job[]): Job[] {
  // A run with neither time is still queued.
  const timeOf = (job: Job) => Date.parse(job.startedAt ?? job.completedAt ?? '') || Number.MAX_SAFE_INTEGER;
  const keyOf = ({ name, checkSuite: { workflowRun: run } }: Job) =>
    JSON.stringify([name, run?.workflow.name, run?.event]);
  const oldestFirst = jobs.toSorted((one, other) => timeOf(one) - timeOf(other));
  return [...new Map(oldestFirst.map((job) => [keyOf(job), job])).values()];
}

function fromJob(client: GitHubClient, root: string, { id, name, conclusion, detailsUrl: url, checkSuite }: Job) {
  const workflow = checkSuite.workflowRun?.workflow.name;
  // The event stays out of the name, so that a pull request's checks can be compared with its base's.
  return checkRun(workflow ? `${workflow} / ${name}` : name, conclusion ?? 'pending', url, () =>
    readJobOutput(client, root, id),
  );
}

function fromStatus({ context, state, description, target_url: url }: z.infer<typeof Status>): CheckRun {
  return checkRun(context, state, url || null, async () => description ?? '');
}

function checkRun(name: string, said: string, url: string | null, readOutput: () => Promise<string>): CheckRun {
  const outcome = said.toLowerCase();
  return { name, outcome, url, readOutput, state: STATES.get(outcome) ?? 'pending' };
}
