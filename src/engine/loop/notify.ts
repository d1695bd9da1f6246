import { spawn } from 'node:child_process';
import { type Environment, findProgram } from '../../system/environment/environment.ts';
import { oneLine, printable } from '../../text/printable.ts';
import { clockTime } from '../../text/time.ts';
import { clip, firstLine } from '../../text/words.ts';
import { questionText } from '../../wording/questions.ts';
import { keptQuestions, openQuestions, visitOf } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';

const LIMIT_MS = 60_000;
const MAX_TEXT = 20_000;
const LONG_WAIT_MS = 10 * 60_000;

/** The runs whose wait the person has been told of. */
const waiting = new Set<string>();

export interface Notice {
  repo: string;
  message: string;
  variables: Environment;
  command: string | null;
  desktop: boolean;
}

/** Tells the person of each question that has just opened, whether or not a screen is open. */
export function announceQuestions(before: Run | undefined, run: Run, env: Environment | undefined): void {
  const known = before ? askedIds(before) : [];
  const { command, desktop } = channelsOf(run);
  for (const question of openQuestions(run).filter(({ id }) => !known.includes(id))) {
    const { id, kind, task } = question;
    const text = questionText(question, task);
    const variables = {
      KLIQUE_QUESTION_ID: id,
      KLIQUE_QUESTION_KIND: kind,
      KLIQUE_QUESTION_TEXT: clip(printable(text), MAX_TEXT),
      KLIQUE_TASK: task?.address ?? '',
      KLIQUE_PLAN: run.name,
    };
    // Whoever has just started a run is looking at its first question.
    if (env)
      notify({ repo: run.repo, message: firstLine(text), variables, command, desktop: desktop && run.confirmed }, env);
  }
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

/** Tells the person of something that holds a run up and is no question. */
export function announce(run: Run, message: string, env: Environment | undefined): void {
  if (env) notify({ repo: run.repo, message, variables: { KLIQUE_PLAN: run.name }, ...channelsOf(run) }, env);
}

function channelsOf({ settings, approved }: Run): Pick<Notice, 'command' | 'desktop'> {
  const { notify: own, desktop_notifications: desktop = true } = settings;
  return { command: own && (!own.from_repo || approved.includes(own.command)) ? own.command : null, desktop };
}

/** The ids of the run's questions, also of those that other work, a stop or a visit has only put aside. */
function askedIds(run: Run): string[] {
  const visited = run.tasks.flatMap(({ work }) => (work && visitOf(work)?.question.id) ?? []);
  return [...keptQuestions(run).map(({ id }) => id), ...visited];
}

/** Nothing waits for these, and their failure stops nothing. */
export function notify({ repo, message: raw, variables, command, desktop }: Notice, env: Environment): void {
  const message = clip(oneLine(raw), 300);
  const start = (program: string, ...args: string[]) => {
    const options = { cwd: repo, env: { ...env, ...variables, KLIQUE_MESSAGE: message }, timeout: LIMIT_MS };
    const logFailure = (how: unknown) =>
      console.error(`${new Date().toISOString()} A notification failed: ${program}: ${how}`);
    try {
      spawn(program, args, { ...options, stdio: 'ignore' })
        .on('error', logFailure)
        .on('exit', (code) => code && logFailure(`exit status ${code}`));
    } catch (error) {
      // Some failures, such as a command that is too long, are thrown and not emitted.
      logFailure(error);
    }
  };
  if (command) start('/bin/sh', '-c', command);
  if (!desktop) return;
  if (process.platform === 'darwin') {
    const script = ['on run argv', 'display notification (item 1 of argv) with title "klique"', 'end run'];
    start('osascript', ...script.flatMap((line) => ['-e', line]), '--', message);
  } else if (findProgram('notify-send', env, '/')) {
    // The body is read for backslash escapes, and then as markup.
    const body = message.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    start('notify-send', '--', 'klique', body);
  }
}
