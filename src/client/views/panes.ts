import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../../errors.ts';
import { loadConfig } from '../../project/config/load.ts';
import { DEFAULTS } from '../../project/config/schema.ts';
import { Headless } from '../../supervise/hosts/headless.ts';
import { readEnds } from '../../system/files.ts';
import { TmuxServer } from '../../system/tmux/server.ts';
import { instanceSessionName, Session, sessionName } from '../../system/tmux/session.ts';
import { canVisit } from '../../workflow/task/visits.ts';
import { visitTask } from '../actions/runs.ts';
import type { Subject, TaskSubject } from './subject.ts';

const MIN_COLUMNS = 36;
const VISIT_MS = 30_000;
const OUTPUT_BYTES = 50_000;

/** The size that this client last gave each session. Two clients that each insisted on theirs would never stop. */
const sizes = new Map<string, string>();

export interface PreviewRequest {
  width: number;
  height: number;
  hasColour: boolean;
  scrollback: number;
}

/** The agent's screen, laid out for the space that shows it. Null when it has no session. */
export async function previewOf(
  subject: Subject,
  { width, height, hasColour, scrollback }: PreviewRequest,
): Promise<string | null> {
  const headless = headlessOf(subject);
  const pane = await headless?.pane();
  if (headless) return pane ? headless.scrollback(pane) : null;
  const session = sessionOf(subject);
  const seen = await session?.look(hasColour, scrollback);
  if (!session || !seen) return null;
  const size = `${width} ${height}`;
  if (seen.isAttached || (seen.isSized && sizes.get(session.name) === size)) return seen.screen;
  sizes.set(session.name, size);
  await session.resize(Math.max(MIN_COLUMNS, width), height);
  return (await session.look(hasColour, scrollback))?.screen ?? null;
}

/** The agent's screen as plain text, at whatever size it has. */
export async function screenOf(subject: Subject): Promise<string> {
  return (await sessionOf(subject)?.look(false, 0))?.screen ?? '';
}

/** What the last agent printed, for a task or an instance whose session has ended. */
export function lastOutputOf(subject: Subject): string | null {
  const { home } = subject.project;
  const stored = subject.kind === 'task' && subject.stored;
  const folder =
    subject.kind === 'instance' ? home.instance(subject.id) : stored && home.run(stored.run.id, stored.task.key);
  if (!folder || !existsSync(folder)) return null;
  const numberOf = (name: string) => Number(/\d+/.exec(name)?.[0] ?? 0);
  const outputs = readdirSync(folder)
    .sort((a, b) => numberOf(a) - numberOf(b))
    .map((name) => join(folder, name, 'output.txt'));
  const last = outputs.findLast((path) => existsSync(path));
  return last ? readEnds(last, 0, OUTPUT_BYTES).trim() : null;
}

/** Gets the agent ready, and returns what gives it the terminal until the person detaches. */
export async function prepareToAttach(subject: Subject): Promise<() => Promise<void>> {
  const key = detachKeyOf(subject);
  const name = subject.kind === 'task' ? `Task ${subject.task.address}` : `"${subject.instance.title}"`;
  if (headlessOf(subject))
    throw new KliqueError(`${name} runs headless, so it has no pane.`, 'klique log shows what it does.', 1);
  const session = sessionOf(subject);
  if (session && subject.kind === 'task') await visitIfAtGate(subject, session);
  if (!session || !(await session.pane())) throw new KliqueError(`${name} has no agent now.`, '', 1);
  return async () => {
    if (!(await session.attach(key))) throw new KliqueError(`tmux could not attach to ${name}.`, '', 1);
  };
}

/** A broken config must not keep the person from an agent that waits for them. The pane's bar names the key. */
export function detachKeyOf({ project: { home, repo } }: Pick<Subject, 'project'>): string {
  try {
    return loadConfig(home.folder, repo).config.detach_key;
  } catch (error) {
    if (error instanceof KliqueError) return DEFAULTS.detach_key;
    throw error;
  }
}

async function visitIfAtGate({ project, plan, stored }: TaskSubject, session: Session): Promise<void> {
  if (!stored || !canVisit(stored.run, stored.task)) return;
  const before = (await session.pane())?.attempt;
  const follower = await visitTask(project, { plan, address: stored.task.address });
  try {
    for (const deadline = performance.now() + VISIT_MS; performance.now() < deadline; await sleep(30)) {
      if ((await session.pane())?.attempt !== before) return;
      const failure = follower.read().questions.find(({ kind }) => kind === 'error');
      if (failure) throw new KliqueError(failure.text, '', 1);
    }
  } finally {
    follower.close();
  }
}

function headlessOf(subject: Subject): Headless | null {
  const stored = subject.kind === 'task' ? subject.stored : undefined;
  return stored?.run.flags.headless ? new Headless(subject.project.home.run(stored.run.id, stored.task.key)) : null;
}

function sessionOf(subject: Subject): Session | null {
  const server = new TmuxServer(subject.project.home.tmuxSocket);
  if (subject.kind === 'instance')
    return subject.instance.status === 'paused' ? null : new Session(server, instanceSessionName(subject.id));
  const { stored } = subject;
  return stored?.task.work ? new Session(server, sessionName(stored.run.id, stored.task.key)) : null;
}
