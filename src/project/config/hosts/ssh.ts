import * as z from 'zod';
import { commonHostSettings } from './common.ts';

const folder = z.string().regex(/^[^\0\n:]+$/, { error: "expected a folder's path, with no colon" });

export const sshHostSchema = z.strictObject({
  kind: z.literal('ssh'),
  destination: z
    .string()
    .regex(/^[^\s\0-][^\s\0]*$/, { error: 'expected what you would give to ssh, such as "me@spare"' })
    .optional()
    .describe("What you would give to ssh. By default, the host's name."),
  folder: folder
    .optional()
    .describe(
      'Where klique keeps its work there. A run stays in the folder where it began. By default, `~/.klique-sites`.',
    ),
  path: z.array(folder).optional().describe("Folders to put before the login shell's PATH there."),
  ...commonHostSettings,
});

export type SshHost = z.infer<typeof sshHostSchema>;
