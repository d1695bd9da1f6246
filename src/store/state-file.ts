import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { KliqueError, messageOf, orElse } from '../errors.ts';
import { parseWithSchema, readIfPresent, readStored, writeAtomic, writeDurably } from '../system/files.ts';
import { type Run, runSchema, type State, sharedLimit } from '../workflow/state.ts';
import { completeRun, format1Run, keepFormat1 } from './format-1/run.ts';
import type { Home } from './home.ts';
import { type Instance, instanceSchema } from './instances.ts';
import { JsonEncoder } from './json-encoder.ts';

export const STATE_FORMAT = 2;

/** A finished run lies in its own folder, so that old plans slow nothing down. */
const finishedSchema = z.object({ mode: z.literal('finished'), id: z.string(), repo: z.string() });
const unfinished = { mode: runSchema.shape.mode.exclude(['finished']) };
const entrySchema = z.discriminatedUnion('mode', [finishedSchema, runSchema.extend(unfinished)]);
const stateSchema = z.object({
  last_question: z.int(),
  plans: z.record(z.string(), entrySchema),
  /** The run that a plan had before its new one, and its place among the plans. It comes back if that is declined. */
  replaced: z.record(z.string(), z.object({ entry: entrySchema, index: z.int() })).default({}),
  limits: z.record(z.string(), sharedLimit).default({}),
  instances: z.array(instanceSchema).default([]),
});
const archiveSchema = z.object({ run: runSchema });

/** A file's schema in each format. All give the current types, so nothing else has to know of an older format. */
type Formats<T> = Record<number, z.ZodType<T> | undefined>;

const STATE: Formats<z.infer<typeof stateSchema>> = {
  1: z.lazy(() =>
    stateSchema.extend({
      plans: z.record(
        z.string(),
        z.discriminatedUnion('mode', [finishedSchema, format1Run().extend(unfinished).transform(completeRun)]),
      ),
    }),
  ),
  2: stateSchema,
};
const ARCHIVE: Formats<z.infer<typeof archiveSchema>> = {
  1: z.lazy(() => z.object({ run: format1Run().transform(completeRun) })),
  2: archiveSchema,
};

export type Listed = Pick<Run, 'repo' | 'id' | 'mode'> & { plan: string };

/** state.json as it was read. Clients only read it; the engine is the one writer. */
export class StateFile {
  private stored: z.infer<typeof stateSchema>;
  private hasWritten = false;
  private backup?: NodeJS.Immediate;
  private readonly encoder = new JsonEncoder();

  constructor(private readonly home: Home) {
    const text = readIfPresent(home.state);
    if (text === null) requireNothingLost(home);
    this.stored =
      text === null
        ? stateSchema.parse({ last_question: 0, plans: {} })
        : parse(STATE, home.state, text, () => cure(home));
  }

  /** The unfinished runs. */
  get state(): State {
    const plans = Object.entries(this.stored.plans).flatMap(([path, run]) =>
      run.mode === 'finished' ? [] : [[path, run]],
    );
    const { last_question, limits } = this.stored;
    return { last_question, limits, plans: Object.fromEntries(plans) };
  }

  /** Every plan that has a run, finished or not, with its checkout. */
  list(): Listed[] {
    return Object.entries(this.stored.plans).map(([plan, { repo, id, mode }]) => ({ plan, repo, id, mode }));
  }

  run(plan: string): Run | undefined {
    const run = this.stored.plans[plan];
    return run?.mode === 'finished' ? archivedRun(this.home, run.id) : run;
  }

  /** Drops a finished run, whose folder is about to go. */
  forget(plan: string): void {
    if (this.stored.plans[plan]?.mode === 'finished') this.drop(plan);
  }

  drop(plan: string): void {
    const { [plan]: _, ...plans } = this.stored.plans;
    const { [plan]: __, ...replaced } = this.stored.replaced;
    this.write({ ...this.stored, plans, replaced });
  }

  /** Saves one run of the state. A new run goes last, so the plans stay in the order in which they were started. */
  save(state: State, plan: string): void {
    const run = state.plans[plan];
    if (!run) return;
    const { id, repo, mode } = run;
    const plans = { ...this.stored.plans };
    const { [plan]: earlier, ...replaced } = this.stored.replaced;
    const entry = plans[plan];
    const isReplacing = entry && entry.id !== id && (entry.mode === 'finished' || !entry.is_new);
    const before = isReplacing ? { entry, index: Object.keys(plans).indexOf(plan) } : earlier;
    if (before && run.is_new) replaced[plan] = before;
    if (entry?.id !== id) delete plans[plan];
    if (mode === 'finished') archive(this.home, run);
    plans[plan] = mode === 'finished' ? { mode, id, repo } : { ...run, mode };
    this.write({ ...this.stored, last_question: state.last_question, limits: state.limits ?? {}, plans, replaced });
  }

  /** Takes a new run out, as if it had never been asked for. */
  withdraw(plan: string): void {
    const { [plan]: before, ...replaced } = this.stored.replaced;
    const plans = Object.entries(this.stored.plans).filter(([path]) => path !== plan);
    if (before) plans.splice(before.index, 0, [plan, before.entry]);
    this.write({ ...this.stored, plans: Object.fromEntries(plans), replaced });
  }

  /** Follows a checkout that has moved. A run stays behind if its plan has another by now in the new place. */
  moveRepo(from: string, to: string): void {
    const plans = Object.entries(this.stored.plans).map(([plan, entry]) => {
      const moved = plan.startsWith(`${from}/`) ? to + plan.slice(from.length) : plan;
      if (entry.repo !== from || (moved !== plan && this.stored.plans[moved])) return [plan, entry] as const;
      const run = entry.mode === 'finished' && archivedRun(this.home, entry.id);
      if (run) archive(this.home, { ...run, repo: to });
      return [moved, { ...entry, repo: to }] as const;
    });
    const instances = this.stored.instances.map((one) => (one.repo === from ? { ...one, repo: to } : one));
    const replaced = Object.entries(this.stored.replaced).filter(([, { entry }]) => entry.repo !== from);
    this.write({ ...this.stored, plans: Object.fromEntries(plans), replaced: Object.fromEntries(replaced), instances });
  }

  get instances(): readonly Instance[] {
    return this.stored.instances;
  }

  saveInstances(instances: Instance[]): void {
    this.write({ ...this.stored, instances });
  }

  private write(stored: StateFile['stored']): void {
    const json = this.encoder.encode({ version: STATE_FORMAT, ...stored });
    if (!this.hasWritten) keepFormat1(this.home.state);
    writeDurably(this.home.state, json);
    this.stored = stored;
    this.hasWritten = true;
    // The save has happened, so what it allows need not wait for the copy, nor fail with it.
    clearImmediate(this.backup);
    this.backup = setImmediate(() => orElse(() => writeAtomic(backupOf(this.home), json), null));
  }
}

export function archive(home: Home, run: Run): void {
  const path = home.run(run.id, 'run.json');
  keepFormat1(path);
  writeDurably(path, JSON.stringify({ version: STATE_FORMAT, run }));
}

/** A fresh start would overwrite the only record of the work under way. */
function requireNothingLost(home: Home): void {
  const backup = readStored(backupOf(home), z.unknown().transform(stateIn));
  if (!backup || existsSync(home.state)) return;
  if (backup.instances.length === 0 && Object.values(backup.plans).every(({ mode }) => mode === 'finished')) return;
  throw new KliqueError(
    `${home.state} is missing, and its last good copy has unfinished work.`,
    `${cure(home)}\nTo start afresh instead, move ${backupOf(home)} away.`,
  );
}

/** A run as it last finished. Deleting its folder makes klique forget it. */
export function archivedRun(home: Home, id: string): Run | undefined {
  const path = home.run(id, 'run.json');
  const text = readIfPresent(path);
  if (text === null) return undefined;
  return parse(ARCHIVE, path, text, () => "Delete it. The run's commits stay on its branch.").run;
}

/** Puts the last good copy in place of a damaged state.json, and returns where the damaged one went, if any. */
export function restoreState(home: Home): string | null {
  const current = readIfPresent(home.state);
  if (current !== null && isUsable(current)) throw new KliqueError(`${home.state} is not damaged.`, '', 1);
  if (!hasBackup(home)) throw new KliqueError(`There is no good copy of ${home.state}.`, cure(home), 1);
  const aside = `${home.state}.damaged-${Date.now()}`;
  if (current !== null) copyFileSync(home.state, aside);
  writeDurably(home.state, readFileSync(backupOf(home), 'utf8'));
  return current === null ? null : aside;
}

function parse<T>(formats: Formats<T>, path: string, text: string, remedy: () => string): T {
  const damaged = (how: string) =>
    new KliqueError(`${path} is damaged (${how}). klique has left it as it is.`, remedy());
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw damaged(text.trim() ? messageOf(error).replace(/\s+/g, ' ') : 'it is empty');
  }
  const version = versionOf(json);
  if (version > STATE_FORMAT) {
    const cause = `${path} was written by a newer klique (format ${version}; this one reads ${STATE_FORMAT}).`;
    throw new KliqueError(cause, 'Upgrade klique. The file has been left as it is.');
  }
  const parsed = formats[version]?.safeParse(json);
  if (!parsed) throw damaged('version: it is missing or not a known one');
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw damaged(`${issue?.path.join('.') || 'its content'}: ${issue?.message}`);
}

function versionOf(json: unknown): number {
  return z.object({ version: z.number() }).safeParse(json).data?.version ?? 0;
}

function stateIn(json: unknown) {
  return STATE[versionOf(json)]?.safeParse(json).data;
}

/** A newer format counts as usable: another klique can read it. */
function isUsable(text: string): boolean {
  const json = parseWithSchema(text, z.unknown());
  return versionOf(json) > STATE_FORMAT || stateIn(json) !== undefined;
}

function cure(home: Home): string {
  return hasBackup(home)
    ? 'Run "klique recover --state" to go back to the last good copy.'
    : 'Move it away to start afresh. Commits stay on their branches, and klique run finds them there.';
}

function backupOf(home: Home): string {
  return `${home.state}.bak`;
}

function hasBackup(home: Home): boolean {
  return existsSync(backupOf(home)) && isUsable(readFileSync(backupOf(home), 'utf8'));
}
