import * as z from 'zod';
import { parseWithSchema, readIfPresent, writeDurably } from '../../system/files.ts';
import { task } from '../../workflow/state/task.ts';
import { type Remark, runSchema } from '../../workflow/state.ts';
import { readOverride } from './overrides.ts';

// Format 1 stored sentences where format 2 has data. This folder is the only code that matches klique's own words.

const UNPUSHED = /^A push also publishes (\d+) commits? of (.+) that (.+) lacks\.$/;

/** A run of format 1, read into the current types. Its questions are still in words, until `typeQuestions`. */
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

/** Comes before a file is replaced. If the file is of format 1, a copy of it stays beside it. */
export function keepFormat1(path: string): void {
  const text = readIfPresent(path);
  if (text && parseWithSchema(text, z.object({ version: z.literal(1) }))) writeDurably(`${path}.format-1`, text);
}

function readRemark(text: string): Remark {
  const [, commits, base, remote] = UNPUSHED.exec(text) ?? [];
  return base && remote ? { commits: Number(commits), base, remote } : text;
}
