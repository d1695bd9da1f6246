import { KliqueError } from '../../errors.ts';
import type { KubernetesHost } from '../../project/config/hosts/kubernetes.ts';
import type { SiteIdentity, Transport } from '../transport.ts';
import { examineCluster } from './examine.ts';
import { Kubectl } from './kubectl.ts';
import { CONTAINER, VOLUME } from './manifests.ts';
import { endOf, isRunning, readObjects, selectorOf } from './objects.ts';
import { findObstacle } from './obstacle.ts';
import { type Site, startPod } from './start.ts';

/** A site is a claim, and a Job whose pod mounts it. The cluster places that pod, and replaces it when it is lost. */
export function kubernetesTransport(today: KubernetesHost, { id, first, env }: SiteIdentity): Transport {
  const { context, namespace } = first.kind === 'kubernetes' ? first : today;
  const settings = { ...today, context, namespace };
  const kubectl = new Kubectl(settings, env);
  const site = { kubectl, settings, id };
  const { image, secret, job_per: sitePer = 'section' } = settings;
  return {
    sitePer,
    place: `a Job of ${image} in the namespace ${namespace} of ${context}${secret ? `, with the Secret ${secret}` : ''}`,
    folder: VOLUME,
    async start(tell) {
      await startPod(site, tell);
    },
    async argv(command, hasTerminal) {
      const flags = [`--container=${CONTAINER}`, '--quiet', '--stdin', ...(hasTerminal ? ['--tty'] : [])];
      return kubectl.argv(['exec', await findPod(site), ...flags, '--', ...command]);
    },
    explain: async (ending) => kubectl.explain(ending),
    examine: () => examineCluster(site),
    async remove() {
      await kubectl.output('delete', 'jobs.batch,persistentvolumeclaims', selectorOf(id), '--wait=false');
    },
  };
}

/** A Job that completed gets another, since its work has yet to be fetched. One that failed or was deleted does not. */
async function findPod(site: Site): Promise<string> {
  const { kubectl, settings, id } = site;
  const { claim, job, pod } = await readObjects(kubectl, id);
  if (pod && isRunning(pod)) return pod.metadata.name;
  if (!claim)
    throw new KliqueError(
      `The claim ${id} is gone.`,
      'klique run goes on from the commits that were fetched, on a new volume.',
      1,
    );
  const end = job && endOf(job);
  if (end?.type === 'Complete') return startPod(site);
  if (!job || end) {
    const problem = `The Job ${id} ${end ? `has failed: ${end.message}` : 'is gone.'}`;
    throw new KliqueError(problem, 'Its volume has the work, and klique run starts another Job on that.', 1);
  }
  const { problem, cure } = await findObstacle(kubectl, settings, { claim, job, pod });
  throw new KliqueError(problem, cure, 1);
}
