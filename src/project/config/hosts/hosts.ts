import * as z from 'zod';
import { kubernetesHostSchema } from './kubernetes.ts';
import { sshHostSchema } from './ssh.ts';

/** Another machine, or a cluster, that `--on` can name. Each kind has a transport in sites/transports.ts. */
export const hostSchema = z.discriminatedUnion('kind', [sshHostSchema, kubernetesHostSchema]);

export type HostSettings = z.infer<typeof hostSchema>;
