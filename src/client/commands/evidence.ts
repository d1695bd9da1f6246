import { enginePid } from '../connection/connection.ts';
import type { Project } from '../project.ts';
import { type Summary, summaryOf } from '../summary/summary.ts';
import { readEntries } from '../views/evidence.ts';

/** `klique log` */
export function readHistory(project: Project, typedPlan: string | undefined, address: string | undefined) {
  return readEntries(project, project.pickRun(typedPlan).run, address);
}

/** `klique summary` */
export async function readSummary(project: Project, typedPlan: string | undefined): Promise<Summary> {
  const { run } = project.pickRun(typedPlan);
  const hasEngine = (await enginePid(project.home)) !== null;
  return summaryOf(project.home, run, { now: Date.now(), hasEngine });
}
