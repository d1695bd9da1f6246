import { unlessRefused } from '../../errors.ts';
import { sum } from '../../lists.ts';
import { HistoryReader } from '../../store/history.ts';
import type { Home } from '../../store/home.ts';
import { filesOfCommits } from '../../system/git/commits/files.ts';
import { Git } from '../../system/git/git.ts';
import { commandFor, type Spelling } from '../../wording/commands.ts';
import { alertKind } from '../../workflow/state/alerts.ts';
import type { Run } from '../../workflow/state.ts';
import { levelOf } from '../../workflow/task/alerts.ts';
import { type Context, toolEnv } from '../context.ts';
import { choicesOf, progressOf } from '../views/labels.ts';
import { withCurrentPass } from '../views/passes.ts';
import { type QuestionView, runView, spelledQuestions } from '../views/views.ts';
import { gainOf } from './gain.ts';
import { type Moment, momentsOf } from './moments.ts';
import { runSpans, timeByKind } from './spans.ts';
import { type CommitFiles, taskSummaries } from './tasks.ts';
import { usageOf } from './usage.ts';
import { concernsOf, verdictOf } from './verdict.ts';

/** The shape of `klique summary --json`, which scripts rely on. The text and the page show nothing else. */
export type Summary = ReturnType<typeof summaryOf>;

/** Nothing but the lists of files is lost when git cannot read the repository. */
export async function summarise(context: Context, run: Run, surroundings: Omit<Surroundings, 'files'>) {
  const git = new Git(run.repo, toolEnv(context));
  const commits = run.tasks.flatMap(({ commit }) => commit ?? []);
  const files = await unlessRefused(() => filesOfCommits(git, commits));
  return summaryOf(context.home, await withCurrentPass(context, run), {
    ...surroundings,
    files: files ?? new Map(),
  });
}

interface Surroundings {
  now: number;
  hasEngine: boolean;
  files?: CommitFiles;
  /** The commands name the repository, and so work from any folder. */
  namesRepo?: boolean;
}

export function summaryOf(
  home: Home,
  run: Run,
  { now, hasEngine, files = new Map(), namesRepo = false }: Surroundings,
) {
  const moments = momentsOf(new HistoryReader(home, run.id).upTo(run.last_entry));
  const view = runView(run, hasEngine);
  const spelling = { repo: namesRepo ? run.repo : null, plan: run.name };
  const questions = spelledQuestions(run, spelling).map((question) => withAnswers(question, moments, spelling));
  const last = moments.at(-1)?.at ?? now;
  // Time counts on only while something is being done, asked, watched or queued.
  const until =
    questions.length > 0 || view.only_watching || view.queued || (view.busy && hasEngine) ? Math.max(now, last) : last;
  const start = moments[0]?.at ?? until;

  const tasks = taskSummaries(home, run, moments, until, files);
  const ofTasks = tasks.flatMap(({ spans }) => spans);
  const spans = runSpans(moments, ofTasks, until);
  const attempts = tasks.flatMap((task) => task.attempts);
  const concerns = concernsOf(run, view, tasks, hasEngine, spelling.repo);
  const { done, total } = progressOf(view);
  return {
    plan: run.name,
    repo: run.repo,
    mode: run.mode,
    far: view.far,
    queued: view.queued,
    watching: view.watching,
    only_watching: view.only_watching,
    generated_at: new Date(now).toISOString(),
    verdict: verdictOf(view, questions.length, concerns),
    questions,
    concerns,
    alerts_off: alertKind.options.filter((kind) => levelOf(run.settings.alerts, kind) === 'off'),
    deliveries: view.deliveries,
    totals: {
      tasks: total,
      done,
      fix_rounds: sum(tasks.map((task) => task.fix_rounds)),
      wrong_guesses: sum(tasks.map((task) => task.wrong_guesses.length)),
      start_ms: start,
      end_ms: until,
      elapsed_ms: until - start,
      gain: gainOf(tasks, spans, until - start),
      time_ms: timeByKind([...ofTasks, ...spans]),
      usage: usageOf(attempts, sum(tasks.map(({ usage }) => usage.attempts)) - attempts.length),
    },
    tasks,
    spans,
  };
}

export function withAnswers(question: QuestionView, moments: readonly Moment[], spelling: Spelling) {
  const { id, kind, task } = question;
  const asked = moments.find(({ milestone }) => 'id' in milestone && milestone.id === id);
  const answers = choicesOf(question).map(({ name, does, text }) => ({
    choice: name,
    does: text === 'optional' ? `${does} (--text "...")` : does,
    command:
      kind === 'attention'
        ? commandFor(spelling, 'attach', task ?? '')
        : `klique answer ${id} ${name}${text === 'required' ? ' --text "..."' : ''}`,
  }));
  return { ...question, asked_at: asked ? new Date(asked.at).toISOString() : null, answers };
}
