import * as z from 'zod';
import { hostSchema } from '../project/config/hosts/hosts.ts';
import { parseWithSchema } from '../system/files.ts';
import { maybeText, text, texts } from '../workflow/state/common.ts';
import { flagsSchema, runSchema } from '../workflow/state.ts';

const siteSchema = z.object({
  id: text,
  host: text,
  /** The host's settings when the site was made. They serve if the config no longer has the host. */
  settings: hostSchema,
  heard_at: text,
});
export type SiteRecord = z.infer<typeof siteSchema>;

const branchSchema = z.object({
  /** The commit that was last fetched. */
  tip: maybeText,
  /** Where klique last put the local branch. If it is anywhere else, the person has moved it. */
  placed: maybeText,
  /** The run began on the person's own branch of this name, which may therefore move forward. */
  was_sent: z.boolean(),
});

/** Variables' names, and paths from the repository's root. */
const privateSchema = z.object({ env: texts, files: texts });
export type PrivateThings = z.infer<typeof privateSchema>;

const farRunSchema = z.object({
  site: text,
  repo: text,
  /** Null until the site has been heard to have the run. Its copy is in the folder of that id, as a finished run's is. */
  run: runSchema.pick({ id: true, mode: true }).nullable(),
  /** The id of the local run that was the newest when this one began. */
  follows: maybeText,
  /** The site's own paths. They are only ever sent back there. */
  there: z.object({ repo: text, plan: text, launcher: text }),
  /** Those that say how the plan is read, and which branches are sent. */
  flags: flagsSchema,
  /** The branch that the person's checkout was on when the plan was last sent. */
  head: maybeText,
  /** The paths of the files that were last sent with the plan, and the hash of its tasks.json then. */
  sent: texts,
  tasks_json: maybeText,
  /** What the start question says would be sent, and what the person has said yes to. */
  offered: privateSchema,
  agreed: privateSchema,
  branches: z.record(text, branchSchema),
  /** The commits of the saved work that has been fetched. */
  saved: texts,
  /** The site may have news of it with no word from the person: it is at work, or something is left to fetch. */
  is_moving: z.boolean(),
  /** The site no longer has it, as after the loss of a volume. */
  is_lost: z.boolean().optional(),
  /** The plan has since begun a run in another place, so this one is never resumed. */
  is_replaced: z.boolean().optional(),
  /** Some of its work is not on its branch here. */
  is_unplaced: z.boolean(),
  /** What the last `klique run` could not send, or the site no longer has. */
  notes: texts,
});
export type FarRun = z.infer<typeof farRunSchema>;

const fileSchema = z.object({
  last_site: z.int(),
  /** The highest number of a site's question. A site that is made anew goes on from it, so no id comes twice. */
  last_question: z.int().default(0),
  /** By name. */
  sites: z.record(text, siteSchema),
  /** By the plan's far path, oldest first. */
  runs: z.record(text, farRunSchema),
});
export type FarRuns = z.infer<typeof fileSchema>;

export function parseFarRuns(json: string): FarRuns | null {
  return parseWithSchema(json, fileSchema);
}
