import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Config } from '../../project/config/schema.ts';
import { type Environment, findProgram } from '../../system/environment/environment.ts';
import { oneLine, printable } from '../../text/printable.ts';
import { clip, firstLine, paragraphs } from '../../text/words.ts';
import { choicesOf } from '../../wording/choices.ts';
import type { Channels, NoticeEvent } from '../../workflow/state/settings.ts';
import type { WordedQuestion } from '../../workflow/state.ts';
import { log } from '../log.ts';

const LIMIT_MS = 60_000;
const MAX_TEXT = 20_000;
const MAX_DESKTOP_TEXT = 600;
/** A command that was written when there were no other events must not get those. */
const USUAL_EVENTS: readonly NoticeEvent[] = ['question', 'wait'];

export interface Notice {
  event: NoticeEvent;
  repo: string;
  /** Its first line has to do on its own. */
  text: string;
  /** What the person can do about it. */
  advice?: string;
  /** The page of `klique web` that shows it. */
  page: string;
  variables: Environment;
}

export function channelsIn(config: Config): Channels {
  const { notify_command: command = null, desktop_notifications: desktop, notify_events: events, web_url } = config;
  return { command, desktop, ...(events && { events }), ...(web_url && { web_url }) };
}

/** `attach` is the command that enters the agent's pane, where a dialog is answered. */
export function questionNotice(question: WordedQuestion & { deferred?: true }, attach: string) {
  const { id, kind, text } = question;
  const choices = kind === 'attention' ? [] : choicesOf(question);
  const words = choices.some((choice) => choice.text) ? ' [--text "..."]' : '';
  const command = choices.length > 0 ? `klique answer ${id}` : attach;
  return {
    event: 'question' as const,
    text,
    advice: paragraphs(
      choices.map(({ name, does }) => `${name}: ${does}`).join('\n'),
      `It waits for you: ${command}${choices.length > 0 ? ` CHOICE${words}` : ''}`,
    ),
    page: `question/${id}`,
    variables: {
      KLIQUE_QUESTION_ID: id,
      KLIQUE_QUESTION_KIND: kind,
      KLIQUE_QUESTION_TEXT: clip(printable(text), MAX_TEXT),
      KLIQUE_CHOICES: choices.map(({ name }) => name).join(' '),
      KLIQUE_COMMAND: command,
    },
  };
}

/** Nothing waits for these, and their failure stops nothing. */
export function notify(notice: Notice, channels: Channels, env: Environment): void {
  const { event, repo, text, advice, page, variables } = notice;
  const { command, desktop, events = USUAL_EVENTS, web_url: webUrl } = channels;
  const link = webUrl ? new URL(`/#/${page}`, webUrl).href : '';
  const whole = (limit: number) => printable(paragraphs(clip(text, limit), advice, link));
  const all = {
    ...env,
    ...variables,
    KLIQUE_EVENT: event,
    KLIQUE_MESSAGE: clip(oneLine(firstLine(text)), 300),
    KLIQUE_TEXT: whole(MAX_TEXT),
    KLIQUE_URL: link,
    KLIQUE_REPO: repo,
  };
  const start = (program: string, ...args: string[]) => {
    // The news may be that the checkout is gone.
    const options = { cwd: existsSync(repo) ? repo : '/', env: all, timeout: LIMIT_MS };
    const logFailure = (how: unknown) => log(`A notification failed: ${program}: ${how}`);
    try {
      spawn(program, args, { ...options, stdio: 'ignore' })
        .on('error', logFailure)
        .on('exit', (code) => code && logFailure(`exit status ${code}`));
    } catch (error) {
      // Some failures, such as a command that is too long, are thrown and not emitted.
      logFailure(error);
    }
  };
  if (command && events.includes(event)) start('/bin/sh', '-c', command);
  if (!desktop) return;
  const message = whole(MAX_DESKTOP_TEXT);
  if (process.platform === 'darwin') {
    const script = ['on run argv', 'display notification (item 1 of argv) with title "klique"', 'end run'];
    start('osascript', ...script.flatMap((line) => ['-e', line]), '--', message);
  } else if (findProgram('notify-send', env, '/')) {
    // The body is read for backslash escapes, and then as markup.
    const body = message.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    start('notify-send', '--', 'klique', body);
  }
}
