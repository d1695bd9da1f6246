import type { KubernetesHost } from '../../project/config/hosts/kubernetes.ts';
import { oneLine } from '../../text/printable.ts';
import type { Obstacle } from '../transport.ts';
import type { Kubectl } from './kubectl.ts';
import { containerOf, type Job, type Pod, readEvents, type SiteObjects } from './objects.ts';

/** The cluster's reasons for a claim that it will not bind until someone acts. */
const UNBINDABLE = /storageclass\S* "[^"]*" not found|no storage class is set/;
const STORAGE_CURE =
  'Set "storage_class" to one that kubectl get storageclasses lists, and "storage" to a size that it has.';

/** What keeps the pod from running. */
export async function findObstacle(
  kubectl: Kubectl,
  settings: KubernetesHost,
  { claim, job, pod }: SiteObjects & { job: Job },
): Promise<Obstacle> {
  const lastEvent = async ({ metadata }: Pick<Job, 'metadata'>) => (await readEvents(kubectl, metadata.uid)).at(-1);
  if (!pod) {
    const event = await lastEvent(job);
    if (event?.reason !== 'FailedCreate')
      return passing('The Job has no pod just now.', `See why: ${kubectl.shown('describe', 'job', job.metadata.name)}`);
    const cure = 'Set "resources" to what the namespace allows, or ask its administrator.';
    return lasting(`The cluster refuses the pod: ${event.message}`, cure);
  }
  const describe = `See why: ${kubectl.shown('describe', 'pod', pod.metadata.name)}`;
  if (pod.metadata.deletionTimestamp)
    return passing('The pod was deleted, and the next waits for it to end.', describe);
  const unplaced = pod.status.conditions.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  if (
    claim?.status.phase === 'Pending' &&
    (!unplaced || /PersistentVolumeClaim|persistent volume/.test(unplaced.message))
  ) {
    const event = await lastEvent(claim);
    const why = event && event.reason !== 'WaitForFirstConsumer' ? event.message : unplaced?.message;
    const problem = why ? `The claim has no volume: ${why}` : 'The claim has no volume yet.';
    return (UNBINDABLE.test(problem) ? lasting : passing)(problem, STORAGE_CURE);
  }
  if (unplaced)
    return passing(
      `No node takes the pod: ${unplaced.message}`,
      'Ask for less in "resources", or wait until a node is free.',
    );
  const failure = failureOf(kubectl, settings, pod);
  if (failure) return failure;
  const event = await lastEvent(pod);
  const isNews = event?.type === 'Warning' || event?.reason === 'Pulling';
  return passing(isNews ? `The pod is starting: ${event.message}` : 'The pod is starting.', describe);
}

function failureOf(kubectl: Kubectl, { image, secret }: KubernetesHost, pod: Pod): Obstacle | null {
  const { waiting, terminated } = containerOf(pod);
  if (waiting && /Image/.test(waiting.reason)) {
    const cure = 'Check "image", and that you have pushed it. For a private registry, set "image_pull_secret".';
    return lasting(`The cluster cannot pull ${image}: ${waiting.message}`, cure);
  }
  if (waiting?.reason === 'CreateContainerConfigError' && secret && waiting.message.includes(`"${secret}" not found`)) {
    const command = kubectl.shown('create', 'secret', 'generic', secret, '--from-env-file=FILE');
    return lasting(`The namespace has no Secret named ${secret}.`, `Correct "secret", or make it: ${command}`);
  }
  const cure = 'The image has to run /bin/sh as user 1000, who has to be able to write to the volume.';
  if (waiting?.reason.endsWith('Error')) return lasting(`The pod cannot start: ${waiting.message}`, cure);
  if (terminated?.reason === 'OOMKilled')
    return passing('The pod ran out of memory, and the cluster starts another.', 'Give it more in "resources".');
  // A signal, which gives 129 or more, came from outside. The next pod may well fare better.
  if (terminated && terminated.exitCode > 0 && terminated.exitCode <= 128)
    return lasting(
      `The pod cannot start: ${terminated.message || `it ended with status ${terminated.exitCode}.`}`,
      cure,
    );
  if (pod.status.phase !== 'Failed') return null;
  const problem = `The pod was lost, and the cluster starts another. ${pod.status.message}`;
  return passing(problem, `See why: ${kubectl.shown('describe', 'pod', pod.metadata.name)}`);
}

const lasting = (problem: string, cure: string): Obstacle => ({ problem: oneLine(problem), cure, isLasting: true });
const passing = (problem: string, cure: string): Obstacle => ({ problem: oneLine(problem), cure, isLasting: false });
