import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { KliqueError } from '../../errors.ts';
import { DraftFolder } from '../../store/drafts.ts';
import { openQuestions } from '../../workflow/queries.ts';
import { isDialog } from '../../workflow/questions/choices.ts';
import type { Project } from '../project.ts';
import { readPlannerScreen, readScreen, sessionOf } from '../views/panes.ts';
import { plannerSession, plannerViews } from '../views/planners.ts';
import { type Ref, resolveRef } from '../views/subject.ts';

// An agent's own dialog, for a client that has no terminal to attach.

export type PaneRef = Ref | { kind: 'planner'; id: string };

/** Each pane's screen as it was before this client began an answer there. */
const prompts = new Map<string, string>();

/** What the pane shows, at the size that it has. `dialog` is set while keys may be pressed, and stands for its words. */
export async function readPane(project: Project, ref: PaneRef) {
  const { screen, lastOutput = null } =
    ref.kind === 'planner'
      ? { screen: await readPlannerScreen(project, ref.id, { hasColour: true }) }
      : await readScreen(project, ref, { hasColour: true });
  const shown = screen && (promptBeingAnswered(ref, screen) ?? (isAtDialog(project, ref) ? screen : null));
  return { screen, last_output: lastOutput, dialog: shown ? wordsOf(shown) : null };
}

/** Refused unless the dialog is still the one that was shown, since the next may ask for something else. */
export async function pressKey(project: Project, ref: PaneRef, key: string, dialog: string): Promise<void> {
  const session =
    ref.kind === 'planner'
      ? plannerSession(new DraftFolder(project.home, ref.id))
      : sessionOf(resolveRef(project, ref));
  const pane = await session?.pane();
  const { screen, dialog: now } = await readPane(project, ref);
  if (!session || !pane || !screen || !now) throw new KliqueError('The agent shows no dialog now.', '', 1);
  if (now !== dialog)
    throw new KliqueError("The agent's screen has changed, so the key was not pressed.", 'Read it again.', 1);
  if (key === 'Enter' || key === 'Escape') prompts.delete(JSON.stringify(ref));
  else prompts.set(JSON.stringify(ref), promptBeingAnswered(ref, screen) ?? plainOf(screen));
  await session.press(pane, key);
}

/** With its "y" after it, a "[y/N]" no longer counts as a dialog, though it still waits for Enter. */
function promptBeingAnswered(ref: PaneRef, screen: string): string | null {
  const [prompt, plain] = [prompts.get(JSON.stringify(ref)), plainOf(screen)];
  return prompt && plain.startsWith(prompt) && /^ *[yna1-5]+$/.test(plain.slice(prompt.length)) ? prompt : null;
}

function isAtDialog(project: Project, ref: PaneRef): boolean {
  if (ref.kind === 'planner') return plannerViews(project).some(({ id, state }) => id === ref.id && state === 'dialog');
  const subject = resolveRef(project, ref);
  if (subject.kind === 'instance') return subject.instance.at_dialog;
  const { stored } = subject;
  return !!stored && openQuestions(stored.run).some((question) => isDialog(question) && question.task === stored.task);
}

function plainOf(screen: string): string {
  return stripVTControlCharacters(screen).trimEnd();
}

/** A spinner, a clock and the cursor's mark move while the dialog stays the same, so they do not count. */
export function wordsOf(screen: string): string {
  const still = stripVTControlCharacters(screen).replace(/^ *>|\b(?:\d+[hm] ?)*\d+s\b|[^\p{L}!-~]/gmu, '');
  return createHash('sha256').update(still).digest('hex').slice(0, 16);
}
