import * as z from 'zod';
import type { SandboxTerms } from '../../workflow/state/sandbox.ts';
import { SETTINGS } from './settings.ts';

export const configFileSchema = z.object({ $schema: z.string(), ...SETTINGS }).partial();

export type ConfigFile = z.infer<typeof configFileSchema>;

export const DEFAULTS = {
  fast: false,
  parallel_checks: 2,
  look_ahead: 0,
  budget: {},
  retry_seconds: 60,
  watch_seconds: 30,
  trusted_bots: [],
  keep_awake: true,
  auto_verify: true,
  verify: [],
  verify_delivery: [],
  format: [],
  alerts: {},
  protected_paths: [],
  setup: [],
  allow_checks: [],
  reviews: ['spec', 'quality'],
  final_review: true,
  clean_check: true,
  max_fix_rounds: 3,
  after_pr: 'ask',
  context: 'task',
  plan_dirs: [],
  commit_style: 'plan',
  command_timeout_seconds: 1800,
  idle_timeout_seconds: 900,
  branch_prefix: 'klique/',
  desktop_notifications: true,
  detach_key: 'Ctrl-Q',
} satisfies ConfigFile;

export type Config = Omit<ConfigFile, 'sandbox'> &
  Required<Pick<ConfigFile, keyof typeof DEFAULTS>> & {
    /** The keys that the repository's own config sets. */
    fromRepo: string[];
    sandbox: SandboxTerms;
  };

export function jsonSchema(): z.core.JSONSchema.JSONSchema {
  const { sandbox } = SETTINGS;
  const asWritten = configFileSchema.extend({ sandbox: z.union([z.boolean(), sandbox]).optional() });
  return { title: 'klique config', ...z.toJSONSchema(asWritten, { io: 'input' }), allowComments: true };
}
