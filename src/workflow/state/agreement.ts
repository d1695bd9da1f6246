import * as z from 'zod';
import { maybeText, texts } from './common.ts';
import { delivery } from './delivery.ts';
import { settingsSchema } from './settings.ts';
import { taskFacts } from './task.ts';

/** `section` is the id of its PR section. */
const outlineTask = taskFacts.extend({ section: maybeText });
export type OutlineTask = z.infer<typeof outlineTask>;

/** A PR section, or the whole of a plan that has none. */
const outlineDelivery = delivery.pick({ id: true, section: true, title: true }).extend({
  /** What tasks.json says, or null while there is none to read. */
  tracked: delivery.pick({ blocked_by: true, marked: true }).nullable(),
});
export type OutlineDelivery = z.infer<typeof outlineDelivery>;

/** The plan and the config, as last read from the person's checkout. */
export const reading = z.object({
  tasks: z.array(outlineTask),
  deliveries: z.array(outlineDelivery),
  settings: settingsSchema,
});
export type Reading = z.infer<typeof reading>;

/** An edit of the plan or the config that is not in force, since the person has not said yes to it. */
export const withheldEdit = z.object({
  /** Names the setting, or the task and its field. */
  id: z.string(),
  /** This sentence also tells the edit from a later one with the same id, so a rewording asks again. */
  text: z.string(),
  /** The commands that the text shows, and that a yes therefore allows. */
  commands: texts,
  is_declined: z.boolean(),
});

/** A git setting, a hook or a delivery's branch that changed while an agent or a check was at work. */
export const gitChange = z.object({
  /** With `config`, `place` is a config file and `name` a key in it. With `branch`, `place` is a ref. */
  kind: z.enum(['config', 'file', 'branch']),
  place: z.string(),
  name: z.string(),
  /** A hash of the value, or the branch's commit. Null where there is none. */
  before: maybeText,
  after: maybeText,
  text: z.string(),
  /** The person said no, so klique is to put it back. */
  is_declined: z.boolean(),
});
export type GitChange = z.infer<typeof gitChange>;
