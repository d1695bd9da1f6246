import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { topicOfForm } from '../../plan/forms/topic.ts';
import { fromRoot } from '../../plan/in-folder.ts';
import { MAX_TASKS, SPLIT_IT, tooManyTasks } from '../../plan/limits.ts';
import type { Plan, ReadOptions } from '../../plan/model.ts';
import { readPlan } from '../../plan/read.ts';
import { readStrictly } from '../../system/encoding.ts';
import { matchesChecksum, saveWithChecksum } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { declaredFormat } from '../trackers/editing/front-matter.ts';
import { filesIn } from '../trackers/files.ts';
import type { Files, Source } from '../trackers/tracker.ts';
import { INDEXED_FORMATS, RECORD_TRACKERS, trackerFor } from '../trackers/trackers.ts';
import { planName } from './name.ts';
import { ONE_OFF_FORMAT, readOneOff } from './one-off.ts';
import { type Companions, companionsJson, loadSavedFiles, recordReads } from './tracker-files.ts';

export const GIVE_ITS_PATH = "Give the path of the plan's file.";

const JSON_FORMS =
  'A plan in JSON is a Ralph PRD, with "userStories", or a task-master list, with "tasks" that each have a "title".';
const MAX_PLAN_BYTES = 5 * 1024 * 1024;
const PLAN_COPY = 'plan.md';
const COMPANIONS_COPY = 'plan-files.json';
/** These keep their tasks in a tool that klique cannot read. Any other unknown format is some other program's key. */
const UNSUPPORTED_FORMATS = ['beads', 'linear', 'tick'];

export interface PlanFile {
  path: string;
  text: string;
  plan: Plan;
  /** The `PlanContext.folder` that the plan was read with. */
  folder?: string;
  modifiedMs: number;
  /** The files and folders whose change means reading again, the plan first. Some may not exist. */
  watched: string[];
  companions: Companions;
}

/** `repoName` is the name of the `repo` folder unless it is given, as it should be for a worktree. */
export interface PlanContext extends ReadOptions {
  repo: string;
  allowChecks: readonly string[];
  /** The subfolder that the plan is written relative to. Its files and checks are then made relative to the root. */
  folder?: string;
}

export function loadPlan(path: string, context: PlanContext): PlanFile {
  return parsePlanFile(path, readText(path, planName(path, context.repo)), filesIn(context.repo), context);
}

/** Saves the plan and the files read with it, for when the person's checkout no longer has it. */
export function keepCopy({ text, companions }: PlanFile, folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const hasCompanions = companions.files.size + companions.folders.size > 0;
  if (hasCompanions) saveWithChecksum(join(folder, COMPANIONS_COPY), companionsJson(companions));
  saveWithChecksum(join(folder, PLAN_COPY), text);
  if (!hasCompanions) rmSync(join(folder, COMPANIONS_COPY), { force: true });
}

/** The plan that was at `path`, from the copy in `folder`. */
export function loadCopy(folder: string, path: string, context: PlanContext): PlanFile {
  const copy = join(folder, PLAN_COPY);
  if (!matchesChecksum(copy))
    throw new KliqueError(`${copy}, the copy of the plan, is damaged.`, `Put the plan back at ${path}.`);
  return parsePlanFile(path, readText(copy, copy), loadSavedFiles(join(folder, COMPANIONS_COPY)), context);
}

export function requireTasks(file: PlanFile, repo: string): PlanFile {
  if (file.plan.tasks.length > 0) return file;
  const name = planName(file.path, repo);
  const reasons = !RECORD_TRACKERS.some(({ format }) => format === file.plan.format)
    ? []
    : file.plan.warnings.map(({ message }) => message);
  const cure = [
    ...(reasons.length > 0
      ? reasons.slice(0, 3)
      : [isJson(name) ? JSON_FORMS : howToWriteTasks(declaredFormat(file.text))]),
    `To have an agent turn it into a plan: klique plan new --from ${shellQuote(name)}`,
  ];
  throw new KliqueError(`${name} has no tasks.`, cure.join('\n'));
}

function isJson(name: string): boolean {
  return /\.json$/i.test(name);
}

function howToWriteTasks(format: string | null): string {
  const byHeading = 'A task starts at a heading such as "### Task 1: Add the parser", outside any code fence.';
  if (format === null) return byHeading;
  return INDEXED_FORMATS.includes(format)
    ? `A ${format} plan lists them under "### Phase 1: Name", in a table with the columns ID, Name and Status.`
    : `${byHeading} For tasks in files of their own, "format:" is ${INDEXED_FORMATS.join(' or ')}, not ${format}.`;
}

function parsePlanFile(
  path: string,
  { text, modifiedMs }: Pick<PlanFile, 'text' | 'modifiedMs'>,
  source: Files,
  { repo, folder, ...options }: PlanContext,
): PlanFile {
  const name = planName(path, repo);
  const { files, companions } = recordReads(source);
  const repoName = options.repoName ?? basename(repo);
  const plan = readAnyFormat({ name, text, files, options: { ...options, folder, repoName } });
  const excess = plan.excess ?? (plan.tasks.length > MAX_TASKS && tooManyTasks(plan.tasks.length));
  if (excess) throw new KliqueError(`${name} has ${excess}.`, SPLIT_IT);
  const others = [...companions.folders.keys(), ...companions.files.keys()].map((other) => join(repo, other));
  const watched = [...new Set([path, ...others])];
  return { path, text, plan: folder ? fromRoot(plan, folder) : plan, folder, modifiedMs, watched, companions };
}

function readAnyFormat(source: Source): Plan {
  const format = declaredFormat(source.text);
  if (format === ONE_OFF_FORMAT) return readOneOff(source);
  if (format && UNSUPPORTED_FORMATS.includes(format)) {
    throw new KliqueError(
      `${source.name} keeps its tasks in ${format} ("format: ${format}"), which is not supported.`,
      `Write the plan as ${INDEXED_FORMATS.join(' or ')}, or remove that line if its tasks are in the file itself.`,
    );
  }
  const { name, text, options } = source;
  const indexed = INDEXED_FORMATS.includes(format ?? '') && trackerFor(format)?.read(source);
  if (indexed || options.isEarlierReading) return indexed || readPlan(text, options);
  const plan = readRecords(source) ?? readPlan(isJson(name) ? '' : text, options);
  plan.topic ??= topicOfForm(name, plan.title);
  return plan;
}

function readRecords(source: Source): Plan | null {
  for (const tracker of RECORD_TRACKERS) {
    const plan = tracker.read(source);
    if (plan) return plan;
  }
  return null;
}

function readText(path: string, name: string): Pick<PlanFile, 'text' | 'modifiedMs'> {
  const stats = statsOf(path);
  if (!stats)
    throw new KliqueError(`There is no plan at ${path}.`, 'klique plan list shows the plans that klique finds.');
  if (!stats.isFile()) throw new KliqueError(`${name} is not a file.`, GIVE_ITS_PATH);
  if (stats.size > MAX_PLAN_BYTES) throw new KliqueError(`${name} is over the limit of 5 MB for a plan.`, SPLIT_IT);
  return { text: readStrictly(path, name), modifiedMs: stats.mtimeMs };
}
