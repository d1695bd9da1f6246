import * as z from 'zod';
import { flag, text, texts } from './common.ts';

/** What a far run is told by the klique that sent it. */
export const siteRequest = z.object({
  /** Begins the ids of its questions, so that they differ from those of any other site. */
  name: text,
  /** Their numbers begin after this one, since an earlier site may have had that name. */
  last_question: z.int().default(0),
  /** For the start question: where it runs, and what is sent there. */
  remarks: texts,
  /** It gets variables of the person's shell, so the site's own environment is not enough to resume it. */
  has_variables: flag,
  /** The only PR sections that it may build, as in "1,3", since other sites have the rest. */
  sections: text.nullable().default(null),
});
export type SiteRequest = z.infer<typeof siteRequest>;

/** Only the local copy of a far run has this. */
export const farFacts = z.object({
  host: text,
  /** The run's own folder there, for people. */
  folder: text,
  /** The host has not answered since then, so the copy may be out of date. */
  unreachable: z.object({ since: text, problem: text, cure: text }).nullable(),
  /** What is not as the person would expect, such as a branch that could not be moved here. */
  notes: texts,
});
export type FarFacts = z.infer<typeof farFacts>;
