import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../../errors.ts';
import type { KubernetesHost } from '../../project/config/hosts/kubernetes.ts';
import type { Obstacle } from '../transport.ts';
import type { Kubectl } from './kubectl.ts';
import { CONTAINER, claimManifest, jobManifest, SPEC_HASH, WANTED } from './manifests.ts';
import { endOf, isRunning, type Job, readObjects, type SiteObjects, selectorOf } from './objects.ts';
import { findObstacle } from './obstacle.ts';

const LOOK_MS = 500;
const MAX_LOOK_MS = 3000;
/** Any pod passes through several obstacles in its first moments. */
const QUIET_MS = 5000;

export interface Site {
  kubectl: Kubectl;
  settings: KubernetesHost;
  id: string;
}

/** Makes what the site lacks, and gives its pod's name once commands can run there. `tell` hears what it waits for. */
export async function startPod(site: Site, tell?: (text: string) => void): Promise<string> {
  const { kubectl, settings, id } = site;
  const { start_timeout_seconds: limitSeconds = 300 } = settings;
  const began = performance.now();
  let told = '';
  for (let pauseMs = LOOK_MS, isFirst = true; ; pauseMs = Math.min(pauseMs * 1.2, MAX_LOOK_MS), isFirst = false) {
    const objects = await readObjects(kubectl, id);
    const running = objects.pod && isRunning(objects.pod) ? objects.pod.metadata.name : '';
    const obstacle = await (running ? holdPod(site, running) : advance(site, objects, isFirst));
    if (!obstacle) return running;
    const { problem, cure, isLasting } = obstacle;
    if (isLasting) throw new KliqueError(problem, cure, 1);
    const waitedMs = performance.now() - began;
    if (waitedMs > limitSeconds * 1000) {
      const longer = `klique waited for ${limitSeconds} seconds, which "start_timeout_seconds" sets.`;
      throw new KliqueError(problem, `${cure}\n${longer}`, 1);
    }
    if (problem !== told && (isFirst || waitedMs > QUIET_MS)) {
      tell?.(problem);
      told = problem;
    }
    await sleep(pauseMs);
  }
}

/** Null when commands can run there. The cluster hears of a pod's end a moment late, so most failures pass. */
async function holdPod({ kubectl }: Site, name: string): Promise<Obstacle | null> {
  const result = await kubectl.call(['exec', name, `--container=${CONTAINER}`, '--', '/bin/sh', '-c', `: > ${WANTED}`]);
  return result.code === 0 ? null : { ...kubectl.explain(result), isLasting: /forbidden|denied/i.test(result.stderr) };
}

/** Takes the next step towards a running pod, and says what is left in the way. */
async function advance(site: Site, objects: SiteObjects, isFirst: boolean): Promise<Obstacle> {
  const { kubectl, settings, id } = site;
  const { claim, job } = objects;
  const starting = {
    problem: 'The pod is starting.',
    cure: `See why: ${kubectl.shown('get', 'events')}`,
    isLasting: false,
  };
  if (claim?.metadata.deletionTimestamp)
    return {
      problem: `Someone has deleted the claim ${claim.metadata.name}.`,
      cure: 'Start the run anew.',
      isLasting: true,
    };
  if (!claim) await kubectl.create(claimManifest(settings, id));
  if (!job) await kubectl.create(jobManifest(settings, id));
  if (!job || job.metadata.deletionTimestamp) return starting;
  const obstacle = await findObstacle(kubectl, settings, { ...objects, job });
  if (!endOf(job) && !(isFirst && isWorthAnotherTry(site, { ...objects, job }, obstacle))) return obstacle;
  if (!isFirst && endOf(job)?.type === 'Failed') return { ...obstacle, isLasting: true };
  // In the foreground, the Job's name is taken until its pod has gone.
  await kubectl.output('delete', 'jobs.batch', selectorOf(id), '--cascade=foreground', '--wait=false');
  return starting;
}

/** A Job cannot be edited, and the cluster waits minutes between its tries. The person may have mended the fault by now. */
function isWorthAnotherTry({ settings, id }: Site, { job, pod }: SiteObjects & { job: Job }, { isLasting }: Obstacle) {
  const isCurrent = job.metadata.annotations[SPEC_HASH] === jobManifest(settings, id).metadata.annotations[SPEC_HASH];
  return isLasting || !isCurrent || pod?.status.phase !== 'Pending';
}
