import { adapterNamed } from '../agents/adapters.ts';
import type { Pane } from '../system/tmux/session.ts';
import { printable } from '../text/printable.ts';
import type { Attempt } from './attempt.ts';
import type { Host } from './hosts/host.ts';

/** Pastes a message to an agent and submits it. `beforeEnter` can throw to leave it unsent. */
export function send(
  attempt: Attempt,
  host: Host,
  pane: Pane,
  text: string,
  beforeEnter = async () => {},
): Promise<void> {
  const { leadIn, leadOut = '', holdsText } = adapterNamed(attempt.adapter);
  return host.submit(pane, leadIn(text), text + leadOut, beforeEnter, holdsText);
}

/** For an agent whose turn is `ready`: its CLI could not take the prompt at launch. */
export async function sendFirstPrompt(attempt: Attempt, host: Host, pane: Pane): Promise<void> {
  const text = printable(attempt.takePaste() ?? '').trim();
  if (text) await send(attempt, host, pane, text);
}
