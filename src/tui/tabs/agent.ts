// biome-ignore-all lint/suspicious/noControlCharactersInRegex: this file sorts colours from other escape sequences
import {
  type LiveCheck,
  nameWithin,
  type PlanView,
  type TaskView,
  waitingQuestion,
  whileQueued,
} from '../../client/views/index.ts';
import { clip } from '../../text/words.ts';
import { clamp, wrap } from '../frame.ts';
import { markdownLines } from '../markdown.ts';
import { isAtWork, type Selection, type TaskSelection } from '../selection.ts';
import { accent, dim, hasColour, plain } from '../theme.ts';
import type { Content, Size, Tab } from './tab.ts';

export const SCROLLBACK_LINES = 3000;
const CHECK_BYTES = { screen: 16_000, scrollback: 200_000 };
const MAX_CHECK_LINE = 1000;
const COLOUR = /(\x1b\[[\d;:]*m)/;
const OTHER_SEQUENCES = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x0e\x0f]/g;

export const agentTab: Tab = {
  name: 'Agent',

  async load(selection, size, wantsHistory) {
    if (selection.kind === 'task' && mayBeChecking(selection)) {
      const check = await selection.client.liveCheck(
        selection.ref,
        CHECK_BYTES[wantsHistory ? 'scrollback' : 'screen'],
      );
      if (check) return checkContent(check, size, wantsHistory);
    }
    if (selection.kind === 'task' && selection.task.agent?.second && !selection.task.question)
      return bothReviewers(selection, selection.task.agent, size, wantsHistory);
    const options = { hasColour, scrollback: wantsHistory ? SCROLLBACK_LINES : size.height, fitTo: size };
    const { screen, lastOutput, taskText } = await selection.client.screen(selection.ref, options);
    const isSilent = screen === '' && !isOver(selection);
    const notice = wrap(isSilent ? 'The agent has printed nothing yet.' : whyNoAgent(selection), size.width, dim);
    if (screen) {
      const lines = [...colouredLines(screen), ...(isOver(selection) ? ['', ...notice] : [])];
      return { lines, isLive: true, hasMoreAbove: !wantsHistory };
    }
    // Until there is an agent, the space shows what it would be given.
    const brief = selection.kind === 'task' && selection.task.phase === 'planned' && taskText;
    if (brief && screen === null) return { lines: [...notice, '', ...markdownLines(brief, size.width)] };
    if (!lastOutput || screen === '') return { lines: notice };
    return { lines: [...wrap(lastOutput, size.width), '', ...notice], isLive: true };
  },

  // The engine tells when an idle agent stirs, so that one is looked at more and more rarely.
  refreshMs: (selection, stillMs) =>
    clamp(2 * stillMs, 100, isAtWork(selection) || mayBeChecking(selection) ? 300 : 15_000),
};

/** Each has half of the tab, until the person scrolls back. */
async function bothReviewers(
  { client, ref }: TaskSelection,
  first: NonNullable<TaskView['agent']>,
  { width, height }: Size,
  wantsHistory: boolean,
): Promise<Content> {
  const fitTo = { width, height: Math.max(1, (height >> 1) - 1) };
  const halves = [first, first.second].map(async (agent) => {
    const options = { hasColour, scrollback: wantsHistory ? SCROLLBACK_LINES : 0, fitTo, isSecond: agent !== first };
    const { screen } = await client.screen(ref, options);
    const lines = screen ? colouredLines(screen) : [dim('It has printed nothing yet.')];
    const shown = wantsHistory ? lines : lines.slice(-fitTo.height);
    const blank = Array.from({ length: fitTo.height - shown.length }, () => '');
    return [...wrap(`The ${agent?.role}`, width, accent), ...shown, ...blank];
  });
  return { lines: (await Promise.all(halves)).flat(), isLive: true, hasMoreAbove: !wantsHistory };
}

/** A job on the task's branch may run checks too. */
function mayBeChecking(selection: Selection): boolean {
  if (selection.kind !== 'task') return false;
  const { task, plan } = selection;
  return task.checking || plan.deliveries.some(({ id, activity }) => id === task.delivery && activity !== null);
}

/** The command stays in view above the end of its output, until the person scrolls back. */
function checkContent({ task, command, output }: LiveCheck, { width, height }: Size, wantsHistory: boolean): Content {
  const title = clip(`${task === null ? 'Checking the branch' : 'Running'}: ${command}`, 2 * width);
  const heading = wrap(title, width, accent);
  const lines = output
    .split('\n')
    .slice(wantsHistory ? -SCROLLBACK_LINES : -height)
    .flatMap((line) => wrap(clip(line, MAX_CHECK_LINE), width));
  const shown = wantsHistory ? lines : lines.slice(-Math.max(1, height - heading.length));
  const body = output ? shown : wrap('It has printed nothing yet.', width, dim);
  return { lines: [...heading, ...body], isLive: true, hasMoreAbove: !wantsHistory };
}

/** tmux lets a colour run on over a line's end, but each line is drawn on its own. Nothing but colours gets through. */
export function colouredLines(screen: string): string[] {
  let carried: string[] = [];
  return screen
    .replace(OTHER_SEQUENCES, '')
    .split('\n')
    .map((line) => {
      const lead = carried.join('');
      const parts = line.split(COLOUR).map((part, index) => {
        if (index % 2 === 0) return plain(part);
        carried = /^.\[0?[;m]/.test(part) ? [part] : [...carried.filter((code) => code !== part), part].slice(-16);
        return part;
      });
      return lead + parts.join('');
    });
}

/** The agent's last screen may still be there, but nothing more comes until the person acts or a wait ends. */
function isOver(selection: Selection): boolean {
  return selection.kind === 'task'
    ? selection.task.question !== null || selection.task.wait !== null
    : selection.instance.status === 'exited' && !selection.instance.busy;
}

function whyNoAgent(selection: Selection): string {
  if (selection.kind === 'instance') {
    const { busy, detail, status } = selection.instance;
    if (busy) return `${busy.replace(/^./, (letter) => letter.toUpperCase())}…`;
    const state =
      status === 'paused' ? 'Paused, and its branch is free to check out.' : (detail ?? 'The agent is not running.');
    return `${state}\nPress r to resume it.`;
  }
  const { task, plan } = selection;
  const question = waitingQuestion(task, plan);
  if (question) return `Question ${question} waits for you. Press o to answer it.`;
  if (task.activity) return `No agent now: ${task.activity}.`;
  if (plan.review?.verdict) return `${plan.review.verdict.text}\nPress v for the whole verdict.`;
  if (task.unchanged) return 'Its implementer found nothing to change, so it made no commit.';
  if (task.phase === 'done') return `The task is done.${whatFollows(plan)}`;
  if (task.stale || task.skipped) return task.stale ? 'The task is no longer in the plan.' : 'The task was skipped.';
  const queued = whileQueued(plan);
  if (queued) return `No agent yet. ${queued.why}`;
  if (task.wait) return `No agent yet. This task ${task.wait.text}.`;
  return 'No agent yet. Enter launches this task, and R runs the whole plan.';
}

/** The selection never moves by itself, so that a key acts on what it was meant for. This says where to look instead. */
function whatFollows({ tasks, mode, watch }: PlanView): string {
  const active = tasks.find((task) => task.under_way);
  if (active) return ` Select ${nameWithin(active)} to watch the work.`;
  if (watch?.only_watching) return ' klique is watching the pull requests.';
  return mode === 'finished' ? ' So is the run; klique summary tells how it went.' : '';
}
