import * as z from 'zod';
import { findingSchema } from '../protocol/methods.ts';
import { attemptSchema } from '../store/attempts.ts';
import { maybeText, text, texts } from '../workflow/state/common.ts';
import { entrySchema } from '../workflow/state/entry.ts';
import { evidenceSchema, runSchema } from '../workflow/state.ts';

const nothing = z.object({});
/** Nothing that a site says reaches git or a path here unless it has one of these forms. */
const commitId = text.regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/);
const runId = text.regex(/^[0-9a-f]{8}$/);
const taskKey = text.regex(/^[tx]\d{1,9}$/);

/** Each file's content in base64, or null for one that is not to be there, by its path from the checkout's root. */
const files = z.record(text, maybeText);
export type Files = z.infer<typeof files>;

const place = z.object({ repo: text, plan: text });
const variables = z.record(text, text);

const copiedRun = runSchema.extend({
  id: runId,
  base: z.object({ name: text, commit: commitId }),
  review: z.null(),
  deliveries: z.array(
    runSchema.shape.deliveries.element.extend({
      base: z.object({ name: text, commit: commitId }).nullable(),
      tip: commitId.nullable(),
    }),
  ),
  tasks: z.array(
    runSchema.shape.tasks.element
      .extend({ key: taskKey, commit: commitId.nullable() })
      .refine(({ carried }) => !carried || commitId.safeParse(carried.commit).success),
  ),
});

/** What a run has to be fetched beside its branches. */
const otherWork = z.object({ saved: z.array(commitId), has_large_files: z.boolean() });

const runNews = otherWork.extend({
  last_question: z.int().max(2 ** 32),
  stamp: text,
  run: copiedRun,
  folder: text,
  entries: z.array(entrySchema),
  evidence: z.record(taskKey, evidenceSchema),
  attempts: z.array(attemptSchema.extend({ key: taskKey })),
  /** The commit of each delivery that has begun, by the delivery's id. */
  tips: z.record(text, commitId),
});
export type RunNews = z.infer<typeof runNews>;

/** The facade's methods that need a run's own worktrees, panes or logs. */
const VIEWS = [
  ...(['details', 'diff', 'change', 'tree', 'patch', 'commits'] as const),
  ...(['screen', 'liveCheck', 'pane', 'pressKey', 'prepareAttach'] as const),
];

/** The engine's methods that steer a run. */
const COMMANDS = [
  ...(['run', 'sync', 'fix', 'watch', 'answer', 'move', 'visit'] as const),
  ...(['addNote', 'removeNote', 'pause', 'resume', 'stop', 'giveUp', 'restoreEnvironment'] as const),
];

/** What `klique serve` answers. Both ends are the same build, so these may change freely. */
export const SITE_METHODS = {
  ping: { params: nothing, result: nothing },
  read: { params: z.object({ stream: z.int() }), result: z.object({ data: maybeText }) },
  /** Makes the site's copy of a repository if need be, and says which commits it has. */
  openCheckout: {
    params: z.object({ name: text, object_format: text, shallow: texts }),
    result: z.object({ repo: text, commits: z.array(commitId) }),
  },
  updateCheckout: {
    params: z.object({
      repo: text,
      pack: z.int(),
      head: z.object({ commit: text, branch: maybeText }),
      /** These are set as they are. */
      refs: z.record(text, text),
      /** These hold the plan's earlier work, and only move forward. */
      branches: z.record(text, text),
      git_config: variables,
      /** The filters that the person's git puts the repository's files through. */
      filters: texts,
      /** What the person's git ignores beyond the repository's own rules. */
      ignored: text,
      /** The files that were sent for unfinished runs, and are to stay. */
      kept: texts,
    }),
    result: z.object({ behind: texts }),
  },
  putFiles: { params: z.object({ repo: text, files }), result: nothing },
  /** `plan` is a path from the checkout's root, or else the last parts of a path elsewhere, with its text. */
  putPlan: {
    params: z.object({ repo: text, plan: text, outside: maybeText }),
    result: z.object({ plan: text, launcher: text }),
  },
  putConfig: { params: z.object({ json: text }), result: nothing },
  /** With no `variables`, the command gives the run no environment. */
  steer: {
    params: z.object({
      repo: text,
      from: text,
      command: z.looseObject({ kind: z.enum(COMMANDS), plan: text }),
      variables: variables.nullable(),
    }),
    result: z.object({ after: z.int().nullable() }),
  },
  /** What is new since the reading with this stamp. From then on the site tells of each change. */
  news: {
    params: place.extend({ known: z.object({ id: text, stamp: text, last_entry: z.int() }).nullable() }),
    result: z.object({ news: z.union([runNews, z.enum(['none', 'no run'])]) }),
  },
  pack: { params: z.object({ repo: text, wanted: texts, known: texts }), result: z.object({ stream: z.int() }) },
  /** A file of Git LFS, if the site has it. */
  largeFile: {
    params: z.object({ repo: text, id: text.regex(/^[0-9a-f]{64}$/) }),
    result: z.object({ stream: z.int().nullable() }),
  },
  view: {
    params: z.object({ repo: text, method: z.enum(VIEWS), args: z.array(z.unknown()) }),
    result: z.object({ value: z.unknown().optional() }),
  },
  doctor: { params: z.object({ repo: maybeText, variables }), result: z.object({ findings: z.array(findingSchema) }) },
  /** Removes a finished run's worktrees, or says why not. */
  clean: { params: z.object({ repo: text, id: text }), result: otherWork.extend({ stays: maybeText }) },
  /** Drops a finished run and its branches, once they are fetched. */
  forget: { params: z.object({ repo: text, id: text }), result: nothing },
  /** Removes the whole site, unless it has a run that was not forgotten. */
  remove: { params: nothing, result: z.object({ stays: maybeText }) },
};

export type SiteMethod = keyof typeof SITE_METHODS;
export type SiteParams<M extends SiteMethod> = z.infer<(typeof SITE_METHODS)[M]['params']>;
export type SiteReply<M extends SiteMethod> = z.infer<(typeof SITE_METHODS)[M]['result']>;
