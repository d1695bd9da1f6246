import * as z from 'zod';
import { oneLine, plainOutput } from '../../text/printable.ts';
import { amount, flag, maybeText, text, texts } from '../../workflow/state/common.ts';
import { wordedEntry } from '../../workflow/state/entry.ts';
import { evidenceSchema } from '../../workflow/state.ts';

const change = z.enum(['A', 'M', 'D', 'R']);
const reviewedFiles = z.array(
  z.object({
    ...{ path: text, from: maybeText, change, bytes: amount, added: amount, removed: amount },
    content: z.enum(['text', 'binary', 'encrypted', 'pointer', 'huge']),
    ...{ old_mode: maybeText, new_mode: maybeText, lines: texts, cut_lines: z.array(amount), more_lines: amount },
  }),
);

const ran = z.object({ command: text, passed: flag, ending: text, output: text, tests: maybeText });
const toCome = z.object({ command: text, passed: z.null(), ending: text, output: text, tests: z.null() });

/** What a site's client may give for each method. client.ts holds each to the type of the method here. */
export const RESULTS = {
  details: z.object({
    text: maybeText,
    files: z.array(z.object({ action: text, path: text, lines: maybeText, optional: z.literal(true).optional() })),
    checks: z.array(z.union([ran, toCome])),
    findings: z.array(evidenceSchema.shape.reviews.element.extend({ by: text, is_of_commit: flag })),
    summary: maybeText,
    implementer_notes: texts,
    last_round: z.object({ number: amount, summary: maybeText }).nullable(),
    history: z.array(wordedEntry),
  }),
  diff: z
    .array(z.object({ path: text, change, added: amount, removed: amount, isBinary: flag, lines: texts }))
    .nullable(),
  change: z
    .object({ tree: text, files: reviewedFiles, round: amount.nullable(), last_round: reviewedFiles.nullable() })
    .nullable(),
  tree: maybeText,
  commits: z
    .object({
      ...{ branch: text, base: text, url: maybeText },
      commits: z.array(z.object({ commit: text, age: text, subject: text, stat: text, overrides: texts })),
    })
    .nullable(),
  screen: z.union([
    z.object({ screen: text, lastOutput: z.null(), taskText: z.null() }),
    z.object({ screen: maybeText, lastOutput: maybeText, taskText: maybeText }),
  ]),
  liveCheck: z
    .object({ task: maybeText, command: text.transform(oneLine), output: text.transform(plainOutput) })
    .nullable(),
  pane: z.object({ screen: maybeText, last_output: maybeText, dialog: maybeText }),
  pressKey: z.void(),
  prepareAttach: z.void(),
};
