import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { KliqueError } from '../../errors.ts';
import { DraftFolder } from '../../store/drafts.ts';
import type { Session } from '../../system/tmux/session.ts';
import { openQuestions } from '../../workflow/queries.ts';
import type { Project } from '../project.ts';
import { readScreen, sessionOf } from '../views/panes.ts';
import { plannerSession, plannerViews, readPlannerScreen } from '../views/planners.ts';
import { type Ref, resolveRef } from '../views/subject.ts';

// An agent's own dialog, for a client that has no terminal to attach.

export type PaneRef = Ref | { kind: 'planner'; id: string };

/** What the pane shows, at the size that it has. `dialog` is set while keys may be pressed, and stands for its words. */
export async function readPane(project: Project, ref: PaneRef) {
  const { screen, lastOutput = null } =
    ref.kind === 'planner'
      ? { screen: await readPlannerScreen(project, ref.id, true) }
      : await readScreen(project, ref, { hasColour: true });
  return { screen, last_output: lastOutput, dialog: screen && sessionAtDialog(project, ref) ? wordsOf(screen) : null };
}

/** Refused unless the dialog is still the one that was shown, since the next may ask for something else. */
export async function pressKey(project: Project, ref: PaneRef, key: string, dialog: string): Promise<void> {
  const session = sessionAtDialog(project, ref);
  const pane = await session?.pane();
  if (!session || !pane) throw new KliqueError('The agent shows no dialog now.', '', 1);
  if ((await readPane(project, ref)).dialog !== dialog)
    throw new KliqueError("The agent's screen has changed, so the key was not pressed.", 'Read it again.', 1);
  await session.press(pane, key);
}

function sessionAtDialog(project: Project, ref: PaneRef): Session | null {
  if (ref.kind === 'planner') {
    const isAtDialog = plannerViews(project).some(({ id, state }) => id === ref.id && state === 'dialog');
    return isAtDialog ? plannerSession(new DraftFolder(project.home, ref.id)) : null;
  }
  const subject = resolveRef(project, ref);
  if (subject.kind === 'instance') return subject.instance.at_dialog ? sessionOf(subject) : null;
  const { stored } = subject;
  const isAtDialog =
    stored && openQuestions(stored.run).some(({ kind, task }) => kind === 'attention' && task === stored.task);
  return isAtDialog ? sessionOf(subject) : null;
}

/** Only letters count: a spinner, a clock and the cursor's mark move while the dialog stays the same. */
function wordsOf(screen: string): string {
  const letters = stripVTControlCharacters(screen).replace(/\P{L}/gu, '');
  return createHash('sha256').update(letters).digest('hex').slice(0, 16);
}
