import { join } from 'node:path';
import { unlessRefused } from '../../errors.ts';
import { planOf, type Revision } from '../../store/drafts.ts';
import { writeDurably } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { readWithin, staysWithin } from '../../system/within.ts';
import type { PlannerContext } from './context.ts';
import type { Draft } from './draft.ts';
import { replacePlan } from './replace-plan.ts';
import { readLf, revisedFiles } from './revised-files.ts';
import { newFindings } from './revision-findings.ts';

/** The plan as the planner has left it. Only what is newly wrong with it is a finding. */
export function findRevision(planner: PlannerContext, revision: Revision): Draft | null {
  const path = join(planner.worktree.path, revision.copy);
  if (!statsOf(path)?.isFile() || !staysWithin(planner.worktree.path, path)) return null;
  return {
    path,
    findings: newFindings(planner, revision, revision.findings),
    // The difference shows which tasks have gone.
    remarks: [],
    async land() {
      const changes = await replacePlan(planner, revision);
      return { status: changes.length > 0 ? 'written' : 'unchanged', plan: planOf(planner.order), changes };
    },
    keep() {
      const kept = revisedFiles(planner, revision).flatMap(({ copy, base }) => {
        const from = join(planner.worktree.path, copy);
        const bytes = readWithin(planner.worktree.path, copy);
        if (!bytes || unlessRefused(() => readLf(from)) === base) return [];
        writeDurably(planner.folder.path('draft', copy), bytes);
        return [planner.folder.path('draft', copy)];
      });
      return kept.length > 1 ? planner.folder.path('draft') : (kept[0] ?? null);
    },
  };
}
