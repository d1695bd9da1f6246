import * as z from 'zod';
import { KliqueError, orElse } from '../../errors.ts';
import type { Kubectl } from './kubectl.ts';
import { CONTAINER, labelsOf } from './manifests.ts';

const text = z.string().default('');
const metadata = z.object({
  name: z.string(),
  uid: z.string(),
  creationTimestamp: z.string(),
  deletionTimestamp: z.string().optional(),
  annotations: z.record(z.string(), z.string()).default({}),
  ownerReferences: z.array(z.object({ uid: z.string() })).default([]),
});
const conditions = z.array(z.object({ type: z.string(), status: z.string(), message: text })).default([]);
const container = z.object({
  name: z.string(),
  state: z.object({
    running: z.object({}).optional(),
    waiting: z.object({ reason: text, message: text }).optional(),
    terminated: z.object({ reason: text, message: text, exitCode: z.int() }).optional(),
  }),
});
const claim = z.object({ kind: z.literal('PersistentVolumeClaim'), metadata, status: z.object({ phase: text }) });
const job = z.object({ kind: z.literal('Job'), metadata, status: z.object({ conditions }) });
const pod = z.object({
  kind: z.literal('Pod'),
  metadata,
  status: z.object({ phase: text, message: text, conditions, containerStatuses: z.array(container).default([]) }),
});
const event = z.object({ type: text, reason: text, message: text });

export type Job = z.infer<typeof job>;
export type Pod = z.infer<typeof pod>;
type ClusterEvent = z.infer<typeof event>;

/** What the cluster has of one site. `pod` is the Job's newest. */
export interface SiteObjects {
  claim: z.infer<typeof claim> | undefined;
  job: Job | undefined;
  pod: Pod | undefined;
}

export function selectorOf(site: string): string {
  return `--selector=${Object.entries(labelsOf(site)).map((label) => label.join('='))}`;
}

export async function readObjects(kubectl: Kubectl, site: string): Promise<SiteObjects> {
  const schema = z.discriminatedUnion('kind', [claim, job, pod]);
  const items = await list(kubectl, schema, 'persistentvolumeclaims,jobs.batch,pods', selectorOf(site));
  const owner = items.find((item) => item.kind === 'Job');
  const pods = items
    .filter((item) => item.kind === 'Pod')
    .filter((item) => item.metadata.ownerReferences.some(({ uid }) => uid === owner?.metadata.uid))
    .sort((one, other) => one.metadata.creationTimestamp.localeCompare(other.metadata.creationTimestamp));
  return { claim: items.find((item) => item.kind === 'PersistentVolumeClaim'), job: owner, pod: pods.at(-1) };
}

/** Oldest first. */
export function readEvents(kubectl: Kubectl, uid: string): Promise<ClusterEvent[]> {
  return list(kubectl, event, 'events', `--field-selector=involvedObject.uid=${uid}`);
}

export function containerOf({ status }: Pod) {
  return status.containerStatuses.find(({ name }) => name === CONTAINER)?.state ?? {};
}

export function isRunning(candidate: Pod): boolean {
  return !candidate.metadata.deletionTimestamp && containerOf(candidate).running !== undefined;
}

export function endOf({ status }: Job) {
  return status.conditions.find(({ type, status: value }) => ['Complete', 'Failed'].includes(type) && value === 'True');
}

async function list<Item>(kubectl: Kubectl, item: z.ZodType<Item>, kinds: string, selector: string): Promise<Item[]> {
  const output = await kubectl.output('get', kinds, selector, '--output=json');
  const parsed = z.object({ items: z.array(item) }).safeParse(orElse(() => JSON.parse(output), null));
  if (parsed.success) return parsed.data.items;
  const cure = `It has to print JSON and nothing else: ${kubectl.shown('get', kinds, selector, '--output=json')}`;
  throw new KliqueError('klique cannot read what kubectl printed.', cure, 1);
}
