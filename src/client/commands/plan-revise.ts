import { basename, isAbsolute, join, relative } from 'node:path';
import { KliqueError } from '../../errors.ts';
import type { Plan } from '../../plan/model.ts';
import { topicOf } from '../../plan/topic.ts';
import { loadConfig } from '../../project/config/load.ts';
import { planFindings, tasksJsonFindings } from '../../project/plans/findings.ts';
import { loadPlan } from '../../project/plans/load.ts';
import { planName } from '../../project/plans/name.ts';
import { folderOfPlan } from '../../project/plans/package-folder.ts';
import { filesIn } from '../../project/trackers/files.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import type { Revision } from '../../store/drafts.ts';
import { statsOf } from '../../system/folders.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { slug } from '../../text/words.ts';
import type { Project } from '../project.ts';
import { findSameRequest, type PlannerFlags, preparePlanner, sourceOf } from './plan-new.ts';

/** Works out what a planner would change and run. Whatever can be known to be wrong is refused here. */
export async function prepareRevision(project: Project, typed: string, request: string, flags: PlannerFlags) {
  const { repo } = project;
  const idea = request.trim();
  if (!idea) {
    const cure = `Say what is to change, as in: klique plan revise ${shellQuote(typed)} "merge tasks 4 and 5"`;
    throw new KliqueError('The request is empty.', cure);
  }
  const { verify, allow_checks: allowChecks } = loadConfig(project.home.folder, repo).config;
  const file = loadPlan(project.planPath(typed), { repo, allowChecks });
  const { path, plan, companions } = file;
  const source = sourceOf(file, repo);
  if (plan.tasks.length === 0) {
    const cure = `To have a plan written from it: klique plan new --from ${shellQuote(source.name)}`;
    throw new KliqueError(`${source.name} has no tasks, so it is no plan to revise.`, cure);
  }
  const inside = relative(repo, path);
  const isInside = !isAbsolute(inside) && !/^(?:\.\.|\.git)\//.test(inside);
  const form = formOf(plan);
  const others = new Map(companions.files);
  if (isInside && form === 'prs') others.set(tasksJsonPath(inside), filesIn(repo).read(tasksJsonPath(inside)));
  for (const one of [path, ...[...others.keys()].map((name) => join(repo, name))]) requireWritable(one, repo);
  const folder = folderOfPlan(file, repo, project.from);
  const revision: Revision = {
    path,
    // The repository's own folder of plans may be the very link that leads outside.
    copy: isInside ? inside : join('plan-from-outside', basename(path)),
    others: [...others].map(([name, text]) => ({ name, text })),
    taskFolders: [...companions.folders.keys()],
    folder,
    form,
    findings: [...planFindings({ ...file, folder }, { repo, verify, allowChecks }), ...tasksJsonFindings(file, repo)],
    begun: begunTasks(project, path).map(({ address, title }) => `Task ${address} (${title})`),
  };
  const goal = { feature: slug(topicOf(path), 'plan'), isNamed: true, idea, source, revision };
  return preparePlanner(project, goal, flags, findSameRequest(project, goal));
}

/** A rename would replace a read-only file all the same, and the command to go back would then fail on it. */
function requireWritable(path: string, repo: string): void {
  const stats = statsOf(path);
  if (!stats || stats.mode & 0o222) return;
  const cure = `To have it revised, first run: chmod u+w ${shellQuote(path)}`;
  throw new KliqueError(`${planName(path, repo)} is read-only.`, cure);
}

/** How the run of a plan stands, if it has one: the addresses are as the run has them now. */
export function runOfPlan(project: Project, path: string) {
  const run = project.runOf(path)?.run;
  const begun = begunTasks(project, path);
  const addresses = (isDone: boolean) =>
    begun.filter(({ work }) => (work === null) === isDone).map(({ address }) => address);
  return run ? { mode: run.mode, committed: addresses(true), under_way: addresses(false) } : null;
}

function begunTasks(project: Project, path: string) {
  return (project.runOf(path)?.run.tasks ?? []).filter(
    ({ commit, work, stale, extra }) => (commit || work) && !stale && !extra,
  );
}

function formOf({ format, groups }: Plan): Revision['form'] {
  if (format !== null) return 'other';
  return groups.some(({ kind }) => kind === 'pr') ? 'prs' : 'headings';
}
