import { existsSync } from 'node:fs';
import { KliqueError, unlessRefused } from '../../errors.ts';
import { planOf } from '../../store/drafts.ts';
import { HistoryReader } from '../../store/history.ts';
import type { Home } from '../../store/home.ts';
import { KnownRuns } from '../../store/known-runs.ts';
import { describeEntry } from '../../wording/history.ts';
import { keptQuestions, openQuestions } from '../../workflow/queries.ts';
import type { Entry, Run } from '../../workflow/state.ts';
import type { Context } from '../context.ts';
import { BRIEF_MS, PATIENT_MS, refreshFarRuns } from '../far/reach.ts';
import { Project } from '../project.ts';
import { plannerQuestions, untoldPlanners } from '../views/planners.ts';

interface FoundQuestion {
  repo: string;
  plan: string;
  /** The plan as people name it. */
  name: string;
  id: string;
  /** Its run is not of the repository that the command was typed in. */
  is_elsewhere: boolean;
  /** It is a gate that an `auto` has passed, and the answer asks for no more than that. */
  is_passed: boolean;
  /** The id of the planner that asks. */
  planner?: string;
}

/** The question that an answer means. An id is looked for in every repository, and may be left out when one is open here. */
export async function findQuestion(context: Context, typed: string | undefined, choice = ''): Promise<FoundQuestion> {
  // A site may have asked since it was last heard. An id of this machine's waits for none.
  if (typed === undefined || typed.includes('-')) await refreshFarRuns(context, typed ? PATIENT_MS : BRIEF_MS);
  if (typed === undefined) return onlyQuestion(await Project.open(context));
  const id = typed.toLowerCase().replace(/^(?=\d)/, 'q');
  const project = await unlessRefused(() => Project.open(context));
  const stored = project?.stored ?? new KnownRuns(context.home);
  const found = (plan: string, { repo, name }: Pick<Run, 'repo' | 'name'>, isPassed: boolean): FoundQuestion => {
    const cure = 'If you have moved it, answer from its new place.';
    if (!existsSync(repo)) throw new KliqueError(`Question ${id} is of a run in ${repo}, which is gone.`, cure);
    return { repo, plan, name, id, is_elsewhere: repo !== project?.repo, is_passed: isPassed };
  };
  const keeps = (run: Run) => keptQuestions(run).some((question) => question.id === id);
  for (const [plan, run] of Object.entries(stored.state.plans)) if (keeps(run)) return found(plan, run, false);
  const asker = untoldPlanners(context.home).find(({ progress }) => progress.question?.id === id);
  if (asker) {
    const name = planOf(asker.order);
    return { ...found(name, { repo: asker.order.repo, name }, false), planner: asker.folder.id };
  }

  // Only an answer that comes late has to read finished runs and histories.
  for (const { plan } of stored.list().toReversed()) {
    const run = unlessRefused(() => stored.run(plan));
    if (run && keeps(run)) return found(plan, run, false);
    const fate = run && fateOf(context.home, run, id);
    if (!fate) continue;
    if (fate.isPassed && /^(?:y|yes|auto)$/i.test(choice)) return found(plan, run, true);
    const open = openQuestions(run).map((question) => question.id);
    const cure = open.length > 0 ? whatIsOpen(open) : `${run.name} has no open question now.`;
    throw new KliqueError(`Question ${id} is not open any more. ${fate.text}`, cure);
  }
  const open = project ? openIn(project).map((question) => question.id) : [];
  const cure = open.length > 0 ? whatIsOpen(open) : 'klique summary --all shows those that are.';
  throw new KliqueError(`Question ${typed} is not open.`, cure);
}

function onlyQuestion(project: Project): FoundQuestion {
  const open = openIn(project);
  const [first, second] = open;
  if (!first) throw new KliqueError('No question is open.', 'klique status shows where things stand.');
  if (!second) return { ...first, repo: project.repo, is_elsewhere: false, is_passed: false };
  const ids = open.map(({ id }) => id).join(', ');
  throw new KliqueError(`Several questions are open: ${ids}.`, 'Say which: klique answer ID CHOICE');
}

function openIn(project: Project): { plan: string; name: string; id: string }[] {
  return project
    .unfinishedRuns()
    .flatMap(({ plan, run }) => openQuestions(run).map(({ id }) => ({ plan, name: run.name, id })))
    .concat(plannerQuestions(project).map(({ plan, id, planner }) => ({ plan, name: plan, id, planner })));
}

function whatIsOpen(ids: readonly string[]): string {
  return `Open now: ${ids.join(', ')}. klique status shows them.`;
}

/** What became of a question, or null if this run never asked it. */
function fateOf(home: Home, run: Run, id: string): { text: string; isPassed: boolean } | null {
  const entries = new HistoryReader(home, run.id).upTo(run.last_entry);
  const index = entries.findLastIndex((entry) => entry.kind === 'asked' && entry.question.id === id);
  const asked = entries[index];
  if (asked?.kind !== 'asked') return null;
  const later = entries.slice(index + 1);
  const end = later.find((entry) => (entry.kind === 'answered' || entry.kind === 'question_closed') && entry.id === id);
  const isAuto = (entry: Entry) => entry.kind === 'answered' && entry.choice === 'auto';
  const isPassed = end
    ? end.kind === 'question_closed' && end.why === 'gate_is_auto'
    : 'is_committed' in asked.question && asked.question.is_committed && later.some(isAuto);
  if (isPassed) return { text: 'Your "auto" has approved its task.', isPassed };
  return { text: end ? describeEntry(end).text : 'What it asked about has changed.', isPassed };
}
