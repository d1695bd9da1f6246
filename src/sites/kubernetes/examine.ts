import * as z from 'zod';
import { orElse } from '../../errors.ts';
import { type Finding, ok, orRefusal, problem } from '../../project/doctor/finding.ts';
import type { Site } from './start.ts';

/** Before this, a Job replaces a deleted pod while that still runs. */
const OLDEST_MINOR = 29;

/** What klique asks of the cluster. The Role in the manual allows just this. */
export const RIGHTS = {
  'jobs.batch': ['create', 'list', 'delete'],
  persistentvolumeclaims: ['create', 'list', 'delete'],
  pods: ['get', 'list'],
  'pods/exec': ['create'],
  events: ['list'],
};

const versionSchema = z.object({ serverVersion: z.object({ gitVersion: z.string() }) });

export function examineCluster(site: Site): Promise<Finding[]> {
  return orRefusal('cluster', async () => [await examineVersion(site), await examineRights(site)]);
}

async function examineVersion({ kubectl, settings }: Site): Promise<Finding> {
  const output = await kubectl.output('version', '--output=json');
  const version = orElse(
    () => versionSchema.parse(JSON.parse(output)).serverVersion.gitVersion,
    'of an unknown version',
  );
  const text = `${settings.context} is Kubernetes ${version}`;
  return Number(/^v1\.(\d+)/.exec(version)?.[1]) < OLDEST_MINOR
    ? problem('cluster', `${text}.`, `klique needs 1.${OLDEST_MINOR} or later.`)
    : ok('cluster', text);
}

async function examineRights({ kubectl, settings: { namespace } }: Site): Promise<Finding> {
  const asked = Object.entries(RIGHTS).flatMap(([kind, verbs]) =>
    verbs.map(async (verb) => {
      const [resource = kind, subresource = ''] = kind.split('/');
      const result = await kubectl.call(['auth', 'can-i', verb, resource, `--subresource=${subresource}`]);
      if (result.stdout.startsWith('no')) return [`${verb} ${kind}`];
      kubectl.require(result);
      return [];
    }),
  );
  const missing = (await Promise.all(asked)).flat();
  if (missing.length === 0) return ok('rights', `You may run Jobs in ${namespace}`);
  const cure = 'Check "namespace", or ask for the Role in klique\'s manual, docs/remote.md.';
  return problem('rights', `In ${namespace} you may not: ${missing.join(', ')}.`, cure);
}
