import * as z from 'zod';
import { parseWithSchema, readIfPresent, writeDurably } from '../../system/files.ts';
import { hasBegun } from '../../workflow/queries.ts';
import { task } from '../../workflow/state/task.ts';
import { type Remark, type Run, runSchema } from '../../workflow/state.ts';
import { readOverride } from './overrides.ts';
import { typeQuestions } from './questions.ts';

// Format 1 stored sentences where format 2 has data. This folder is the only code that matches klique's own words.

const UNPUSHED = /^A push also publishes (\d+) commits? of (.+) that (.+) lacks\.$/;

/** A run of format 1, read into the current types. `completeRun` does the rest. */
export function format1Run() {
  const overrides = z.array(z.string().transform(readOverride));
  const extra = task.shape.extra
    .unwrap()
    .omit({ assignment: true })
    .extend({ text: z.string() })
    .transform(({ text, ...rest }) => ({ ...rest, assignment: text ? { kind: 'quoted' as const, text } : null }));
  return runSchema.extend({
    remarks: z.array(z.string().transform(readRemark)),
    tasks: z.array(
      task.extend({
        overrides,
        extra: extra.nullable(),
        carried: z.object({ commit: z.string(), overrides }).nullable(),
      }),
    ),
  });
}

/** Works out what format 1 did not store. It kept a run to which the person had said no, and that is a withdrawn one now. */
export function completeRun<R extends Run>(run: R): R {
  return typeQuestions({ ...run, is_new: run.mode !== 'finished' && !run.confirmed && !hasBegun(run) });
}

/** Comes before a file is replaced. If the file is of format 1, a copy of it stays beside it. */
export function keepFormat1(path: string): void {
  const text = readIfPresent(path);
  if (text && parseWithSchema(text, z.object({ version: z.literal(1) }))) writeDurably(`${path}.format-1`, text);
}

function readRemark(text: string): Remark {
  const [, commits, base, remote] = UNPUSHED.exec(text) ?? [];
  return base && remote ? { commits: Number(commits), base, remote } : text;
}
