import { oneLine } from '../text/printable.ts';
import { clip } from '../text/words.ts';
import type { Dialog, Failure, Observed, Turn } from './adapter.ts';

/** How long a screen has to stay the same before what it shows is believed. */
export const STILL_MS = 2000;
/** How long a CLI may show the same screen while it starts. */
export const START_UP_MS = 20_000;

export const WORKING = { kind: 'working' } as const;
export const ENDED = { kind: 'ended' } as const;
export const HAS_QUESTION = dialog('has a question for you');

export function dialog(what: string): Dialog {
  return { kind: 'dialog', what };
}

/** `resetMs` is kept only for a limit, and only when it is a time. */
export function failed(why: string, cause?: Failure['cause'], resetMs?: number): Failure {
  return { kind: 'failed', why, cause, resetMs: (cause === 'limit' && resetMs) || undefined };
}

/** `action` is such as "to use Bash", and `subject` is the command or the file. */
export function asksPermission(action: string, subject: string | undefined): Dialog {
  return dialog(`${oneLine(`asks for permission ${action}`)}${subject ? `: ${excerpt(subject, 120)}` : ''}`);
}

/** The state of a CLI that shows no sign of having started. After a while it counts as stuck at a dialog. */
export function whileStarting({ stillMs, prompted }: Observed): Turn['state'] {
  if (stillMs <= START_UP_MS) return WORKING;
  return dialog(`has not ${prompted ? 'taken its brief' : 'started'}, and may be asking something`);
}

/** A CLI's own words, made fit for one line of a message. */
export function excerpt(text: string, maxLength: number): string {
  return clip(oneLine(text), maxLength);
}

/** What the first of these dialogs that is on the screen asks. A narrow pane wraps its text, also inside a box. */
export function findDialog(dialogs: readonly [RegExp, string][], screen: string): string | undefined {
  const words = screen.replace(/[\s│]+/g, ' ');
  return dialogs.find(([text]) => text.test(words))?.[1];
}
