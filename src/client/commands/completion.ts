import { loadConfig } from '../../project/config/load.ts';
import { loadPlan } from '../../project/plans/load.ts';
import { planName } from '../../project/plans/name.ts';
import { deliveriesOf, planContext } from '../../project/plans/reading.ts';
import { listRefs } from '../../system/git/refs/refs.ts';
import { listSavedWork } from '../../system/git/refs/saved.ts';
import { firstLine, shortId } from '../../text/words.ts';
import { describeQuestion } from '../../wording/questions.ts';
import { openQuestions } from '../../workflow/queries.ts';
import { inQueueOrder } from '../../workflow/queue/order.ts';
import type { Context } from '../context.ts';
import { listPlans, planToRun } from '../plans.ts';
import { Project } from '../project.ts';
import { choicesOf } from '../views/labels.ts';
import { plannerQuestions } from '../views/planners.ts';

export type Name = [value: string, description: string];

/** What has been typed that narrows the names down. */
export interface Typed {
  plan: string | undefined;
  question: string | undefined;
}

/** The things that a command line can name. None of these starts the engine. */
const NAMES = {
  plans: async (context: Context) =>
    (await listPlans(context)).plans.map(({ path, title }): Name => [path, title ?? '']),
  /** These include the one-off plans, and the plans that no search finds. */
  runs: inProject((project) => project.known().map(({ plan }) => [planName(plan, project.repo), ''])),
  queued: inProject((project) =>
    inQueueOrder(project.unfinishedRuns()).flatMap(({ run }): Name[] =>
      run.queue?.status === 'waiting' ? [[run.name, '']] : [],
    ),
  ),
  tasks: inProject((project, { plan }) =>
    project.pickRun(plan).run.tasks.flatMap(({ address, title, stale }): Name[] => (stale ? [] : [[address, title]])),
  ),
  tasksToRun: inProject((project, { plan }) =>
    fileToRun(project, plan).plan.tasks.map(({ address, title }) => [address, title]),
  ),
  sections: inProject((project, { plan }) => sectionsOf(project.pickRun(plan).run.deliveries)),
  sectionsToRun: inProject((project, { plan }) => sectionsOf(deliveriesOf(fileToRun(project, plan)))),
  questions: inProject((project) => questionsOf(project).map(({ id, text }) => [id, firstLine(text)])),
  /** The choices of the question named, or else of the only one. */
  choices: inProject((project, { question }) => {
    const [meant, rival] = questionsOf(project).filter(
      ({ id }) => !question || [question, `q${question}`].includes(id),
    );
    return meant && !rival ? choicesOf(meant).map(({ name, does }) => [name, does]) : [];
  }),
  notes: inProject((project, { plan }) =>
    project.pickRun(plan).run.notes.map((text, index) => [String(index + 1), firstLine(text)]),
  ),
  instances: inProject(({ stored, repo }) =>
    stored.instances.filter((one) => one.repo === repo).map(({ title, branch }) => [title, branch]),
  ),
  hosts: inProject(({ home, repo }) =>
    Object.entries(loadConfig(home.folder, repo).config.hosts ?? {}).map(([name, { kind }]) => [name, kind]),
  ),
  profiles: inProject(({ home, repo }) =>
    Object.keys(loadConfig(home.folder, repo).config.profiles ?? {}).map((name) => [name, '']),
  ),
  saved: inProject(async ({ git }) =>
    (await listSavedWork(git)).map(({ commit, reason }) => [shortId(commit), reason]),
  ),
  refs: inProject(async ({ git }) =>
    (await listRefs(git, ['refs/heads', 'refs/remotes', 'refs/tags'])).map(({ name }) => [name, '']),
  ),
};

export type NameSource = keyof typeof NAMES;

export function listNames(context: Context, source: NameSource, typed: Typed): Promise<Name[]> {
  return NAMES[source](context, typed);
}

function inProject(list: (project: Project, typed: Typed) => Name[] | Promise<Name[]>) {
  return async (context: Context, typed: Typed) => list(await Project.open(context), typed);
}

function fileToRun(project: Project, typed: string | undefined) {
  const path = planToRun(project, typed);
  return loadPlan(path, planContext(project.repo, project.stored.run(path)?.flags ?? {}, []));
}

function sectionsOf(deliveries: readonly { id: string; section: string | null }[]): Name[] {
  return deliveries.flatMap(({ id, section }): Name[] => (section === null ? [] : [[id, section]]));
}

function questionsOf(project: Project) {
  const ofRuns = project.unfinishedRuns().flatMap(({ run }) => openQuestions(run).map(describeQuestion));
  return [...ofRuns, ...plannerQuestions(project)];
}
