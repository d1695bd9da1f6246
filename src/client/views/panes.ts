import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError, unlessRefused } from '../../errors.ts';
import { loadConfig } from '../../project/config/load.ts';
import { DEFAULTS } from '../../project/config/schema.ts';
import { DraftFolder } from '../../store/drafts.ts';
import { Headless } from '../../supervise/hosts/headless.ts';
import { readEnds } from '../../system/files.ts';
import { TmuxServer } from '../../system/tmux/server.ts';
import { instanceSessionName, SECOND_SUFFIX, Session, sessionName } from '../../system/tmux/session.ts';
import { poll } from '../../system/wait.ts';
import { canVisit } from '../../workflow/task/visits.ts';
import { follow } from '../commands/runs.ts';
import type { Project } from '../project.ts';
import { plannerSession } from './planners.ts';
import { shownPlan } from './shown-plan.ts';
import { type Ref, resolveRef, type Subject, subjectName, type TaskSubject } from './subject.ts';

const MIN_COLUMNS = 36;
const VISIT_MS = 30_000;
const OUTPUT_BYTES = 50_000;

/** The size that this client last gave each session. Two clients that each insisted on theirs would never stop. */
const sizes = new Map<string, string>();

interface ScreenOptions {
  hasColour?: boolean;
  scrollback?: number;
  /** The agent's window is resized to this, unless someone is attached. Without it, looking changes nothing. */
  fitTo?: { width: number; height: number };
  /** Shows the second of two reviewers who read at once. */
  isSecond?: boolean;
}

/** The agent's screen, which is null when it has no session. In place of an empty one come its last output and its task. */
export async function readScreen(project: Project, ref: Ref, options: ScreenOptions = {}) {
  const subject = resolveRef(project, ref);
  const screen = await capture(subject, options);
  if (screen) return { screen, lastOutput: null, taskText: null };
  const task = ref.kind === 'task' ? shownPlan(project, ref.plan).textOf(ref.key) : undefined;
  return { screen, lastOutput: readLastOutput(subject), taskText: task?.text ?? null };
}

/** What a planner's pane shows, or null when it has none. */
export function readPlannerScreen({ home }: Project, id: string, options: ScreenOptions = {}): Promise<string | null> {
  return captureSession(plannerSession(new DraftFolder(home, id)), options);
}

async function capture(subject: Subject, options: ScreenOptions) {
  const suffix = options.isSecond ? SECOND_SUFFIX : '';
  const headless = headlessOf(subject, suffix);
  const pane = await headless?.pane();
  if (headless) return pane ? headless.scrollback(pane) : null;
  return captureSession(sessionOf(subject, suffix), options);
}

async function captureSession(session: Session | null, { hasColour = false, scrollback = 0, fitTo }: ScreenOptions) {
  const seen = await session?.look(hasColour, scrollback);
  if (!session || !seen) return null;
  const size = `${fitTo?.width} ${fitTo?.height}`;
  if (!fitTo || seen.isAttached || (seen.isSized && sizes.get(session.name) === size)) return seen.screen;
  sizes.set(session.name, size);
  await session.resize(Math.max(MIN_COLUMNS, fitTo.width), fitTo.height);
  return (await session.look(hasColour, scrollback))?.screen ?? null;
}

/** What the last agent printed, for a task or an instance whose session has ended. */
function readLastOutput(subject: Subject): string | null {
  const folder = folderOf(subject);
  if (!folder || !existsSync(folder)) return null;
  const numberOf = (name: string) => Number(/\d+/.exec(name)?.[0] ?? 0);
  const outputs = readdirSync(folder)
    .sort((a, b) => numberOf(a) - numberOf(b))
    .map((name) => join(folder, name, 'output.txt'));
  const last = outputs.findLast((path) => existsSync(path));
  return last ? readEnds(last, 0, OUTPUT_BYTES).trim() : null;
}

/** Makes sure that there is an agent to attach to. At a gate, that starts one, which takes a while. */
export async function prepareAttach(project: Project, ref: Ref): Promise<void> {
  const subject = resolveRef(project, ref);
  const name = subjectName(subject);
  if (headlessOf(subject))
    throw new KliqueError(`${name} runs headless, so it has no pane.`, 'klique log shows what it does.', 1);
  const session = sessionOf(subject);
  if (session && subject.kind === 'task') await visitIfAtGate(subject, session);
  if (!(await session?.pane())) throw new KliqueError(`${name} has no agent now.`, '', 1);
}

/** Gives this process's terminal to the agent until the person detaches. */
export async function attach(project: Project, ref: Ref): Promise<void> {
  const subject = resolveRef(project, ref);
  if (!(await sessionOf(subject)?.attach(readDetachKey(project))))
    throw new KliqueError(`tmux could not attach to ${subjectName(subject)}.`, '', 1);
}

/** A broken config must not keep the person from an agent that waits for them. The pane's bar names the key. */
export function readDetachKey({ home, repo }: Project): string {
  return unlessRefused(
    () => loadConfig(home.folder, repo).config,
    () => DEFAULTS,
  ).detach_key;
}

async function visitIfAtGate({ project, plan, stored }: TaskSubject, session: Session): Promise<void> {
  if (!stored || !canVisit(stored.run, stored.task)) return;
  const before = (await session.pane())?.attempt;
  const follower = await follow(project, { kind: 'visit', plan, address: stored.task.address });
  const hasStarted = async () => {
    if ((await session.pane())?.attempt !== before) return true;
    const failure = follower?.read().questions.find(({ kind }) => kind === 'error');
    if (failure) throw new KliqueError(failure.text, '', 1);
    return false;
  };
  await poll(VISIT_MS, 30, undefined, hasStarted).finally(() => follower?.close());
}

function folderOf(subject: Subject): string | undefined {
  const { home } = subject.project;
  if (subject.kind === 'instance') return home.instance(subject.instance.id);
  return subject.stored && home.run(subject.stored.run.id, subject.stored.task.key);
}

function headlessOf(subject: Subject, suffix = ''): Headless | null {
  const folder = subject.kind === 'task' && subject.stored?.run.flags.headless && folderOf(subject);
  return folder ? new Headless(folder, `headless${suffix}`) : null;
}

export function sessionOf(subject: Subject, suffix = ''): Session | null {
  const server = new TmuxServer(subject.project.home.tmuxSocket);
  if (subject.kind === 'instance')
    return subject.instance.status === 'paused' ? null : new Session(server, instanceSessionName(subject.instance.id));
  const { stored } = subject;
  return stored?.task.work ? new Session(server, sessionName(stored.run.id, stored.task.key + suffix)) : null;
}
