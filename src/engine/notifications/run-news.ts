import type { Environment } from '../../system/environment/environment.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { clockTime } from '../../text/time.ts';
import { paragraphs } from '../../text/words.ts';
import { commandFor, kliqueIn } from '../../wording/commands.ts';
import { describeEntry } from '../../wording/history.ts';
import { spellQuestion } from '../../wording/questions.ts';
import { verdictLine } from '../../wording/review.ts';
import { keptQuestions, openQuestions, visitOf } from '../../workflow/queries.ts';
import type { Channels } from '../../workflow/state/settings.ts';
import type { Entry, Run } from '../../workflow/state.ts';
import { reviewCommand } from '../../workflow/task/review.ts';
import { type Notice, notify, questionNotice } from './notify.ts';

// What the person is told of a run, whether or not a screen is open.

const LONG_WAIT_MS = 10 * 60_000;

/** The runs whose wait the person has been told of. */
const waiting = new Set<string>();

/** Tells of each question that has just opened. */
export function announceQuestions(before: Run | undefined, run: Run, env: Environment | undefined): void {
  const known = before ? askedIds(before) : [];
  for (const question of openQuestions(run).filter(({ id }) => !known.includes(id))) {
    const { id, task } = question;
    const spelling = { repo: run.repo, plan: run.name };
    const worded = {
      ...spellQuestion(question, spelling),
      ...(task?.approval?.id === id && { deferred: true as const }),
    };
    const notice = questionNotice(worded, commandFor(spelling, 'attach', task?.address ?? ''));
    tell(run, { ...notice, variables: { ...notice.variables, KLIQUE_TASK: task?.address ?? '' } }, env);
  }
}

/** Tells of each pull request that these entries open, and of the run's end. */
export function announceResults(
  before: Run | undefined,
  run: Run,
  entries: readonly Entry[],
  env: Environment | undefined,
) {
  // A run that had nothing to do has not ended just now.
  if (!before || before.mode === 'finished') return;
  for (const entry of entries) {
    const text = () => `${run.name}: ${describeEntry(entry).text}`;
    if (entry.kind === 'published' && entry.is_new)
      tell(run, { event: 'pr_opened', text: text(), variables: { KLIQUE_PR_URL: entry.url ?? '' } }, env);
    if (entry.kind === 'review_over') announceVerdict(run, env);
    if (entry.kind !== 'finished' && entry.kind !== 'watch_over') continue;
    const links = run.deliveries.flatMap(({ pr }) => pr?.url ?? []).join('\n');
    const command = `${kliqueIn(run.repo)} summary ${shellQuote(run.name)}`;
    const advice = `To see how it went: ${command}`;
    tell(
      run,
      { event: 'finished', text: paragraphs(text(), links), advice, variables: { KLIQUE_COMMAND: command } },
      env,
    );
  }
}

function announceVerdict(run: Run, env: Environment | undefined): void {
  const { review } = run;
  if (!review?.verdict) return;
  const command = kliqueIn(run.repo) + reviewCommand(review, '--last').slice(kliqueIn(null).length);
  const text = `${run.name}: ${verdictLine(review, review.verdict)}`;
  const advice = `To see what was found: ${command}`;
  tell(run, { event: 'finished', text, advice, variables: { KLIQUE_COMMAND: command } }, env);
}

/** Tells of a long wait for a usage limit, and not again until some agent has got through. */
export function announceWait(before: Run | undefined, run: Run, env: Environment | undefined): void {
  if (Object.keys(before?.limits ?? {}).some((command) => !run.limits[command])) waiting.delete(run.id);
  if (waiting.has(run.id)) return;
  for (const { address, work } of run.tasks) {
    const wait = work?.step.kind === 'agent' ? work.step.wait : null;
    if (!wait || wait.until_ms - Date.now() < LONG_WAIT_MS) continue;
    waiting.add(run.id);
    announce(run, `Task ${address} waits until ${clockTime(wait.until_ms)}: its agent ${wait.why}.`, env);
    return;
  }
}

/** Tells of something that holds a run up and is no question. */
export function announce(run: Run, text: string, env: Environment | undefined): void {
  tell(run, { event: 'wait', text, variables: {} }, env);
}

function tell(run: Run, notice: Omit<Notice, 'repo' | 'page'>, env: Environment | undefined): void {
  const variables = { ...notice.variables, KLIQUE_PLAN: run.name };
  if (env) notify({ page: `run/${run.id}`, ...notice, repo: run.repo, variables }, channelsOf(run), env);
}

function channelsOf({ settings, approved, confirmed }: Run): Channels {
  const { notify: own, desktop_notifications: desktop = true, notify_events: events, web_url } = settings;
  const command = own && (!own.from_repo || approved.includes(own.command)) ? own.command : null;
  // Whoever has just started a run is looking at its first question.
  return { command, desktop: desktop && confirmed, events, web_url };
}

/** The ids of the run's questions, also of those that other work, a stop or a visit has only put aside. */
function askedIds(run: Run): string[] {
  const visited = run.tasks.flatMap(({ work }) => (work && visitOf(work)?.question.id) ?? []);
  return [...keptQuestions(run).map(({ id }) => id), ...visited];
}
