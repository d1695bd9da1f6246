import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { programFor, requireProgram } from '../../agents/programs.ts';
import { KliqueError } from '../../errors.ts';
import { CHECKLIST } from '../../plan/model.ts';
import { topicOf } from '../../plan/topic.ts';
import { loadConfig } from '../../project/config/load.ts';
import { plannerConsent } from '../../project/consent.ts';
import { checkFreeHands, checkRefusals } from '../../project/doctor/agents.ts';
import { asWarning } from '../../project/doctor/finding.ts';
import { isDesign } from '../../project/plans/discovery.ts';
import { loadPlan, type PlanFile } from '../../project/plans/load.ts';
import { planName } from '../../project/plans/name.ts';
import { hasPlan, namesLike, type PlanGoal, planOf, planPathOf } from '../../store/drafts.ts';
import { statsOf } from '../../system/folders.ts';
import { resolveBase } from '../../system/git/checkout.ts';
import { slug } from '../../text/words.ts';
import { termsInForce } from '../../workflow/state/sandbox.ts';
import { requireEnv } from '../context.ts';
import type { Project } from '../project.ts';
import { listedPlanners, type StoredPlanner } from '../views/planners.ts';

export interface PlannerFlags {
  program?: string;
  sandbox?: boolean;
}

export interface PlanIdea extends PlannerFlags {
  idea?: string;
  from?: string;
  name?: string;
}

const FEATURE_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,63}$/u;
const NAME_WORDS = 6;
const SHORT_NAME_WORDS = 4;
const FILLER =
  /^(?:a|an|the|and|or|of|to|for|in|on|at|by|as|with|from|that|so|it|its|their|our|my|is|be|can|let|allow|make|add|please|we|i|want|should|when)$/;

/** Works out what a planner would write and run. Whatever can be known to be wrong is refused here. */
export async function preparePlan(project: Project, asked: PlanIdea) {
  const idea = asked.idea?.trim() || null;
  if (!idea && asked.from === undefined) {
    const cure = 'Give an idea, as in: klique plan new "export reports as CSV". Or name a document with --from FILE.';
    throw new KliqueError('There is nothing to plan.', cure);
  }
  const source = asked.from === undefined ? null : readSource(project, asked.from);
  const resumes = findSameRequest(project, { idea, source, revision: null }, asked.name);
  const pickName = () => (asked.name === undefined ? freeName(project, idea, source) : ownName(project, asked.name));
  const feature = resumes?.order.feature ?? (await pickName());
  const goal = { feature, isNamed: asked.name !== undefined, idea, source, revision: null };
  return preparePlanner(project, goal, asked, resumes);
}

/** Adds what any planner needs to its goal: the commit to read, and the commands that the person has to agree to. */
export async function preparePlanner(
  project: Project,
  wanted: Omit<PlanGoal, 'repo' | 'commit'>,
  { program, sandbox }: PlannerFlags,
  resumes: StoredPlanner | undefined,
) {
  const { home, repo, git } = project;
  const { config, warnings } = loadConfig(home.folder, repo);
  const programs = { config, program, repo, env: requireEnv(project) };
  const agent = programFor('planning', programs);
  requireProgram(agent, 'planner', programs);
  const unconfined = termsInForce(config.sandbox, sandbox) ? [] : checkFreeHands([agent]);
  warnings.push(...[...unconfined, ...checkRefusals([agent], programs.env)].map(asWarning));
  const goal: PlanGoal = { ...wanted, repo, commit: (await resolveBase(git, null)).commit };
  return { goal, plan: planOf(goal), consent: plannerConsent(programs), warnings, resumes: resumes?.folder.id ?? null };
}

/** The command that left a planner at its question follows it again, as `klique run` does a run. */
export function findSameRequest(
  project: Project,
  wanted: Pick<PlanGoal, 'idea' | 'source' | 'revision'>,
  name?: string,
) {
  const keyOf = ({ idea, source, revision }: typeof wanted) => JSON.stringify([idea, source?.name, revision?.path]);
  return listedPlanners(project).find(
    ({ order, progress: { isDetached, isStopped, outcome } }) =>
      isDetached &&
      !isStopped &&
      keyOf(order) === keyOf(wanted) &&
      (name ?? order.feature) === order.feature &&
      (!outcome || (outcome.plan !== null && existsSync(resolve(project.repo, outcome.plan)))),
  );
}

function readSource({ repo, folder }: Project, typed: string): NonNullable<PlanGoal['source']> {
  const path = [resolve(folder, typed), resolve(repo, typed)].find((place) => statsOf(place)?.isFile());
  if (!path) throw new KliqueError(`--from ${typed} names no file.`, 'Give the path of a design or of an old plan.');
  const file = loadPlan(realpathSync(path), { repo, allowChecks: [], shallow: true });
  if (!file.text.trim())
    throw new KliqueError(`${typed} is empty.`, 'Describe the feature in it, or give an idea instead.');
  return sourceOf(file, repo);
}

export function sourceOf(file: PlanFile, repo: string): NonNullable<PlanGoal['source']> {
  const { text, plan, watched } = file;
  const linked = plan.documents.flatMap((link) => [resolve(dirname(file.path), link), resolve(repo, link)]);
  const files = [...watched, ...linked]
    .filter((place) => statsOf(place)?.isFile())
    .map((place) => planName(realpathSync(place), repo))
    .filter((name) => !isAbsolute(name) && !name.startsWith('.git/'));
  const isItem = plan.format === CHECKLIST;
  // The boxes of a design are its requirements, and phases are there to be split. Neither are tasks to keep.
  const tasks =
    plan.isSeries || (isItem && isDesign(file))
      ? []
      : plan.tasks.map(({ id, title, done }) => ({ id, title, done, isItem }));
  return { name: planName(file.path, repo), text, files, tasks };
}

async function ownName(project: Project, name: string): Promise<string> {
  if (!FEATURE_NAME.test(name)) {
    const cure = 'Use up to 64 letters, digits, dashes, dots and underscores, as in: --name csv-export';
    throw new KliqueError(`--name "${name}" cannot be the name of a plan's folder.`, cure);
  }
  if (!(await isTaken(project, name))) return name;
  const cause = `${dirname(planPathOf(name))} has a plan already, and klique never overwrites one.`;
  throw new KliqueError(cause, 'Choose another --name, or leave it out.');
}

async function freeName(project: Project, idea: string | null, source: PlanGoal['source']): Promise<string> {
  // "2026-01-05-export-design.md" and "export/design.md" are both about "export".
  const topic = source && topicOf(source.name).replace(/(?:^|[-_. ])(?:design|spec|plan|prd|readme)$/i, '');
  const folder = source && !isAbsolute(source.name) && basename(dirname(source.name));
  const ofFolder = folder && !/^(?:\.|docs?|plans|specs|designs?)$/i.test(folder) && folder;
  const heading = source && /^# +(.+)/m.exec(source.text)?.[1];
  const subject = topic || ofFolder || idea || heading || '';
  const wanted = featureName(subject);
  const names = namesLike(source?.name === planPathOf(wanted) ? `${wanted}-prs` : wanted);
  for (;;) {
    const name = names.next().value;
    if (!(await isTaken(project, name))) return name;
  }
}

/** The first words of a long sentence say little, so it gives its first telling ones. */
function featureName(subject: string): string {
  const words = subject.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const telling = words.filter((word) => !FILLER.test(word)).slice(0, SHORT_NAME_WORDS);
  return slug((words.length > NAME_WORDS ? telling : words).join(' '), 'feature');
}

async function isTaken(project: Project, feature: string): Promise<boolean> {
  return hasPlan(project.repo, feature) || (await project.git.resolve(`HEAD:${planPathOf(feature)}`)) !== null;
}
