import { existsSync, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Turn } from '../../../agents/adapter.ts';
import { readReport } from '../../../agents/report.ts';
import { fenced } from '../../../briefs/markdown.ts';
import type { Attempt } from '../../../supervise/attempt.ts';
import { ERRORS_FILE, OUTPUT_FILE } from '../../../supervise/hosts/headless.ts';
import { pastePrompt } from '../../../supervise/launch.ts';
import { failed, howItDied, stuck } from '../../../supervise/status.ts';
import { TurnWatch } from '../../../supervise/turn-watch.ts';
import { isLinked } from '../../../system/git/git-folders.ts';
import { isSettled, readHead } from '../../../system/git/head.ts';
import type { Pane } from '../../../system/tmux/session.ts';
import { clip, duration, lastLines } from '../../../text/words.ts';
import type { AgentObservation, AgentStatus } from '../../../workflow/events.ts';
import type { AgentStep } from '../../../workflow/state.ts';
import { worktreeGit } from '../../../worktree/context.ts';
import { stopExpectingCommits } from '../../branches/moved-branch.ts';
import { baseOfTask, endWatch, type TaskOp } from '../../loop/op.ts';
import { Workspace } from '../workspace.ts';
import { Visit } from './visit.ts';

export const TAMPERED_FILE = 'tampered';

const TICK_MS = 400;
// A dead agent's question may stay open all night. A report that is written by hand still wakes the watcher at once.
const DEAD_TICK_MS = 5000;
// What the person sent just before they detached needs this long to show as a new turn.
const DETACH_MS = 1500;
const SETTLE_MS = 3000;
const FLOOD_EVENTS = 10;
const WORKING: AgentStatus = { kind: 'working' };

/** Tells the workflow each time that the agent's standing changes. It decides nothing, and ends when it is aborted. */
export async function watchAgent(op: TaskOp, step: AgentStep, attempt: Attempt): Promise<void> {
  const watcher = new AgentWatcher(op, step, attempt);
  let alarm = new AbortController();
  const wake = () => alarm.abort();
  // Output is no news, and can come faster than the ticks.
  const onChange = (name: unknown) => (name === OUTPUT_FILE || name === ERRORS_FILE ? attempt.shortenLogs() : wake());
  const folders = [attempt.folder, attempt.inbox].flatMap((folder) => watchIfPossible(folder, onChange));
  op.abort.addEventListener('abort', wake);
  try {
    while (!op.abort.aborted) {
      alarm = new AbortController();
      const before = attempt.events.count;
      await watcher.tick();
      // In a flood each event would wake it, and it would never rest.
      if (attempt.events.count - before > FLOOD_EVENTS) await sleep(TICK_MS);
      await sleep(watcher.isResting ? DEAD_TICK_MS : TICK_MS, null, { signal: alarm.signal }).catch(() => null);
    }
  } finally {
    for (const folder of folders) folder.close();
  }
}

/** Watches only spare a wait for the next tick, so a system that has run out of them is no fault. */
function watchIfPossible(folder: string, onChange: (name: unknown) => void) {
  try {
    return [watch(folder, (_, name) => onChange(name)).on('error', onChange)];
  } catch {
    return [];
  }
}

class AgentWatcher {
  private last: AgentObservation | null = null;
  private detachedMs = 0;
  private readonly clock: TurnWatch;
  /** For a program that cannot tell what the person typed. */
  private readonly screens: string[];
  private readonly visit: Visit;
  /** What a dead pane shows, which can no longer change. */
  private lastWords: string | null = null;

  constructor(
    private readonly op: TaskOp,
    private readonly step: AgentStep,
    private readonly attempt: Attempt,
  ) {
    this.visit = new Visit(op);
    this.clock = new TurnWatch(attempt, {
      idleLimitMs: op.run.settings.idle_timeout_seconds * 1000,
      isHeadless: op.run.flags.headless ?? false,
      prompted: !(step.restart?.kind === 'visit' && step.session),
    });
    this.screens = op.task.work.amendments.filter((amendment) => amendment.op === step.op).map(({ text }) => text);
  }

  get isResting(): boolean {
    return this.lastWords !== null && this.last?.status.kind === 'stuck' && !this.last.held;
  }

  async tick(): Promise<void> {
    const { op, attempt, step } = this;
    const found = await op.session.pane();
    const pane = found?.attempt === attempt.name ? found : null;
    // After the pane, so that a dead pane with no exit status really has none.
    const { exitCode } = attempt;
    const isAlive = pane !== null && !pane.isDead && exitCode === null;
    const screen = isAlive ? await op.session.screen(pane) : '';
    attempt.shortenLogs();
    if (await op.disk.wait()) return;
    const turn = this.clock.look({ screen, size: pane?.size, isHeld: pane?.wasTypedIn ?? false });
    const { elapsedMs } = this.clock;
    const isVisit = step.restart?.kind === 'visit';
    const isHeadless = op.run.flags.headless ?? false;
    if (isAlive && turn.state.kind === 'ready') await pastePrompt(attempt, op.session, pane);
    const held = pane !== null && (await this.isHeld(pane, turn, elapsedMs));

    if (isVisit && step.session && exitCode === 1 && attempt.events.count === 0) {
      const standing: AgentStatus = { kind: 'lost', what: 'could not resume its conversation' };
      return this.tell({ kind: 'agent', status: standing, held: false, session: null, typed: [] });
    }
    if (isVisit) {
      const isThere = this.visit.isThere(pane, elapsedMs) || held;
      const standing = await this.visit.standing(isAlive ? turn : null, isThere, this.clock);
      return this.tell({
        kind: 'agent',
        status: standing,
        held: isThere,
        session: turn.session ?? step.session,
        typed: turn.typed ?? [...this.screens],
      });
    }

    const failedToResume =
      !isAlive &&
      exitCode !== 0 &&
      step.session !== null &&
      !(turn.state.kind === 'failed' && turn.state.cause) &&
      turn.typed?.length === 0 &&
      !turn.session;
    let standing = isAlive
      ? this.whileAlive(turn.state, isHeadless ? await op.session.scrollback(pane) : screen)
      : await this.afterExit(turn.state, pane, exitCode, failedToResume);
    if (held && standing.kind !== 'working' && standing.kind !== 'dialog') {
      standing = this.last && this.last.status.kind !== 'dialog' ? this.last.status : WORKING;
    } else if (
      'screen' in standing &&
      this.last &&
      'screen' in this.last.status &&
      this.last.status.what === standing.what
    ) {
      standing = this.last.status;
    }
    const session = turn.session ?? (failedToResume && pane ? null : step.session);
    await this.tell({ kind: 'agent', status: standing, held, session, typed: turn.typed ?? [...this.screens] }, pane);
  }

  private async isHeld(pane: Pane, turn: Turn, elapsedMs: number): Promise<boolean> {
    this.detachedMs = pane.wasTypedIn && !pane.isAttached ? this.detachedMs + elapsedMs : 0;
    if (this.detachedMs < DETACH_MS) return pane.wasTypedIn;
    if (turn.typed === null) {
      const screen = fenced(clip(lastLines(await this.op.session.scrollback(pane), 40), 4000), 'text');
      this.screens.push(
        `The person typed to the agent. Only their own words count in what its screen then showed:\n${screen}`,
      );
    }
    await this.op.session.forgetTyping();
    return false;
  }

  private whileAlive(state: Turn['state'], screen: string): AgentStatus {
    const idleMs = this.op.run.settings.idle_timeout_seconds * 1000;
    // It is about to exit, and its last lines say what it has used.
    const isLeaving = this.op.run.flags.headless && state.kind !== 'working' && this.clock.stateMs < SETTLE_MS;
    if (isLeaving) return WORKING;
    switch (state.kind) {
      case 'ended':
        return this.fromReport() ?? { kind: 'silent', problem: null };
      case 'dialog':
        return state;
      case 'failed': {
        const report = this.fromReport();
        return report?.kind === 'reported' ? report : failed(state, screen);
      }
      case 'ready':
      case 'working':
        return this.clock.idleMs < idleMs
          ? WORKING
          : { ...stuck(`has shown no activity for ${duration(idleMs)}`, screen), cause: 'idle' };
    }
  }

  private async afterExit(
    state: Turn['state'],
    pane: Pane | null,
    exitCode: number | null,
    failedToResume: boolean,
  ): Promise<AgentStatus> {
    const report = this.fromReport();
    if (report?.kind === 'reported') return report;
    if (this.op.disk.wasFull) return { kind: 'lost', what: 'ended while the disk was full' };
    if (state.kind === 'failed' && !failedToResume) return failed(state, await this.outputOf(pane));
    if (exitCode === 0) return report ?? { kind: 'silent', problem: null };
    if (!pane && exitCode === null)
      return { kind: 'lost', what: this.op.run.flags.headless ? 'is gone' : 'lost its tmux session' };
    if (failedToResume) return { kind: 'lost', what: 'could not resume its conversation' };
    // tmux may not have read the last of its output yet.
    if (pane && !pane.isDead && this.clock.stillMs < SETTLE_MS) return this.last?.status ?? WORKING;
    return stuck(howItDied(exitCode), await this.outputOf(pane));
  }

  private async outputOf(pane: Pane | null): Promise<string> {
    const output = this.lastWords ?? (pane ? await this.op.session.scrollback(pane) : '');
    if (!pane || pane.isDead) this.lastWords = output;
    return output;
  }

  private fromReport(): AgentStatus | null {
    const read = readReport(this.attempt.reportPath, this.step.role);
    if (!read) return null;
    return read.report ? { kind: 'reported', report: read.report } : { kind: 'silent', problem: read.problem };
  }

  private async tell(sighting: AgentObservation, pane?: Pane | null): Promise<void> {
    const { op, step, attempt } = this;
    if (JSON.stringify(sighting) === JSON.stringify(this.last)) return;
    // An adopted agent looks busy until it has been watched for a while. Its question stays open meanwhile.
    const { question } = op.task.work;
    const mayBeWaiting = !this.last && question && !this.clock.hasSeenChange && !sighting.held;
    if (
      mayBeWaiting &&
      sighting.status.kind === 'working' &&
      (question.kind !== 'attention' || this.clock.stillMs < SETTLE_MS)
    )
      return;
    this.last = sighting;

    const { status: standing } = sighting;
    if (standing.kind === 'reported' && step.role !== 'implementer') {
      // This ends the reviewer and undoes whatever it changed.
      (await Workspace.open(op, pane)).leaveFiles();
      if (existsSync(attempt.path(TAMPERED_FILE))) return op.report({ ...sighting, status: { kind: 'tampered' } });
    } else if (standing.kind === 'reported' && standing.report.status === 'complete' && op.run.settings.auto_verify) {
      // A pause may come next, and what the person then does to the branch is theirs.
      const workspace = await Workspace.open(op, pane);
      if (isSettled(await readHead(workspace.git, op.branch), baseOfTask(op))) stopExpectingCommits(op);
      else await workspace.settle(baseOfTask(op));
    } else if (attempt.exitCode !== null && (standing.kind === 'reported' || standing.kind === 'stuck')) {
      // It has gone, so what the person does under its question is theirs.
      await endWatch(op);
      const head = isLinked(op.worktree) && (await readHead(worktreeGit(op), op.branch));
      if (head && isSettled(head, baseOfTask(op))) stopExpectingCommits(op);
    }
    op.report(sighting);
  }
}
