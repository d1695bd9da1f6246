import * as z from 'zod';
import { commonHostSettings } from './common.ts';

const NAME = { error: 'expected a name of small letters, digits, dashes and dots' };
const objectName = z
  .string(NAME)
  .max(253)
  .regex(/^[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?$/, NAME);
const QUANTITY = { error: 'expected a quantity such as "500m", "2" or "8Gi"' };
const quantity = z.union(
  [z.number().positive(), z.string().regex(/^\d+(?:\.\d+)?(?:m|k|[MGTP]|[KMGTP]i)?$/, QUANTITY)],
  QUANTITY,
);
const quantities = z.record(z.string().min(1), quantity);
const seconds = z.int().min(1).max(86_400);

export const kubernetesHostSchema = z.strictObject({
  kind: z.literal('kubernetes'),
  // These two have no default, since kubectl's current ones may be others tomorrow.
  context: z
    .string({ error: 'expected one of the names that "kubectl config get-contexts" lists' })
    .regex(/^[^\0\n]+$/)
    .describe("The cluster, by the name of one of kubectl's contexts."),
  namespace: objectName.describe('The namespace of the Jobs and their volumes.'),
  image: z
    .string()
    .regex(/^[!-~]+$/, { error: "expected an image's name, with no spaces" })
    .describe('An image with Node, git, tmux, your agents and your toolchain.'),
  image_pull_secret: objectName.optional().describe("The Secret with the login of the image's registry."),
  secret: objectName
    .optional()
    .describe("The Secret whose keys become the pod's variables, such as the agents' API keys."),
  resources: z
    .strictObject({
      requests: quantities.describe('What the pod needs, such as `{ "cpu": 2 }`.'),
      limits: quantities.describe('The most that it may use.'),
    })
    .partial()
    .optional()
    .describe("The pod's resources. By default, requests of 1 CPU and `2Gi` of memory."),
  storage: quantity.optional().describe("The size of a Job's volume. By default, `10Gi`."),
  storage_class: objectName.optional().describe("The class of that volume. By default, the cluster's."),
  job_per: z
    .enum(['section', 'run'])
    .optional()
    .describe('Whether independent PR sections get a Job each, or share that of their run. By default, `section`.'),
  start_timeout_seconds: seconds
    .optional()
    .describe('How long a pod may wait for a node, a volume or its image. By default, 300.'),
  linger_seconds: seconds
    .optional()
    .describe(
      'How long a pod stays once it has nothing to do. One that a command has just asked for stays 30 s more. By default, 60.',
    ),
  ...commonHostSettings,
});
export type KubernetesHost = z.infer<typeof kubernetesHostSchema>;
