import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { KliqueError } from '../../errors.ts';
import { planName } from '../../project/plans/name.ts';
import { editTextFile } from '../../project/trackers/editing/text-file.ts';
import { type Outcome, planOf, type Revision } from '../../store/drafts.ts';
import { writeDurably } from '../../system/files.ts';
import { Git } from '../../system/git/git.ts';
import { mergeTexts } from '../../system/git/trees/merge-texts.ts';
import { placeWithin } from '../../system/within.ts';
import { withLineEndsOf } from '../../text/line-ends.ts';
import type { PlannerContext } from './context.ts';
import { withLastingPaths } from './draft.ts';
import { type RevisedFile, readLf, revisedFiles, writeCopy } from './revised-files.ts';
import { findingsAt, newFindings } from './revision-findings.ts';

interface Edit extends RevisedFile {
  /** What the person's file has now, and what it is to have. */
  current: string | null;
  text: string | null;
  /** The text of the planner's copy. */
  revised: string | null;
  /** The planner has changed it. */
  isRevised: boolean;
}

/** Joins the planner's edits with any that the person has made meanwhile, and writes all of the files or none. */
export async function replacePlan(planner: PlannerContext, revision: Revision): Promise<Outcome['changes']> {
  const files = revisedFiles(planner, revision);
  const edits: Edit[] = [];
  for (const file of files) edits.push(await merge(planner, file));
  keepTextsAtStart(planner, edits);
  if (!edits.some(({ isRevised }) => isRevised)) return [];
  // Nothing waits from here on, so a save during the merge is seen.
  if (edits.some(({ path, current }) => readLf(path) !== current)) return replacePlan(planner, revision);
  if (edits.some(isEditedInPlace)) {
    for (const { copy, text } of edits) writeCopy(planner, copy, text);
    const known = findingsAt(planner, revision, planner.order.repo, revision.path);
    const error = newFindings(planner, revision, known).find(({ severity }) => severity === 'error');
    if (error) throw clash(planOf(planner.order), `the two changes together have an error: ${error.message}`);
    planner.save({}, 'The plan was edited meanwhile. Those edits are kept.');
  }
  const changes = writeAll(
    planner,
    edits.filter(({ isRevised }) => isRevised),
  );
  return changes.map(({ path, old, text }) => ({
    path,
    old,
    diff: diffOf(planName(path, planner.order.repo), old && readLf(old), text),
  }));
}

/** The folder of old texts is there only if one of the person's files may have been replaced. */
function writeAll(planner: PlannerContext, edits: readonly Edit[]) {
  const { oldTexts } = planner.folder;
  const wasInterrupted = existsSync(oldTexts);
  let written = 0;
  try {
    const changes = edits.map((edit) => ({ ...edit, old: keepOld(planner, edit) }));
    for (const { path, text } of changes) {
      write(planner, path, text);
      written++;
    }
    return changes;
  } catch (error) {
    for (const { path, current } of edits.slice(0, written)) write(planner, path, current);
    if (!wasInterrupted) rmSync(oldTexts, { recursive: true, force: true });
    throw error;
  }
}

/** A file that has the planner's own text was written by an engine that died before it could say so. */
function isEditedInPlace({ base, current, revised }: Edit): boolean {
  return current !== base && current !== revised;
}

/** A planner may edit the person's file and not its copy. That looks like the person's edit, and has no way back but this. */
function keepTextsAtStart(planner: PlannerContext, edits: readonly Edit[]): void {
  for (const { path, copy, base, current, isRevised } of edits) {
    const kept = join(planner.folder.textsAtStart, copy);
    if (isRevised || base === null || current === base || existsSync(kept)) continue;
    writeDurably(kept, base);
    const name = planName(path, planner.order.repo);
    planner.save({}, `${name} was changed meanwhile, and not by klique. Its earlier text is in ${kept}`);
  }
}

async function merge(planner: PlannerContext, file: RevisedFile): Promise<Edit> {
  const { path, copy, base } = file;
  const worktree = planner.worktree.path;
  const [current, written] = [readLf(path), readLf(join(worktree, placeWithin(worktree, copy)))];
  // A file that the plan has only begun to name may be there already.
  if (written === base || (base === null && written === current))
    return { ...file, current, text: current, revised: written, isRevised: false };
  const revised = written && withLastingPaths(planner, written);
  if (current === base || current === revised) return { ...file, current, text: revised, revised, isRevised: true };
  const git = new Git(planner.worktree.path, planner.worktree.env);
  const text =
    current === null || base === null || revised === null ? null : await mergeTexts(git, current, base, revised);
  if (text !== null) return { ...file, current, text, revised, isRevised: true };
  throw clash(
    planName(path, planner.order.repo),
    current === null ? 'it is gone.' : 'both changes touch the same lines.',
  );
}

function clash(name: string, why: string): KliqueError {
  return new KliqueError(`${name} changed while the planner worked, and ${why}`, '', 1);
}

/** After a crash, the first copy stays for a file that is revised already. Any other may have been edited since. */
function keepOld({ folder }: PlannerContext, { path, copy, base, current, text }: Edit): string | null {
  const old = join(folder.oldTexts, copy);
  if (base !== null && current !== null && (current !== text || !existsSync(old)))
    writeDurably(old, readFileSync(path));
  return existsSync(old) ? old : null;
}

function write({ order }: PlannerContext, path: string, text: string | null): void {
  if (text === null) rmSync(path, { force: true });
  else
    editTextFile(path, planName(path, order.repo), (current) =>
      withLineEndsOf(current ?? order.source?.text ?? '', text),
    );
}

function diffOf(name: string, before: string | null, after: string | null): string {
  const labelOf = (text: string | null) => (text === null ? '/dev/null' : name);
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(labelOf(before), labelOf(after), before ?? '', after ?? '', undefined, undefined, options);
}
