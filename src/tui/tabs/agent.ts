// biome-ignore-all lint/suspicious/noControlCharactersInRegex: this file sorts colours from other escape sequences
import { lastOutputOf, previewOf } from '../../client/views/panes.ts';
import { isAtWork, questionBefore, type Subject, type TaskSubject } from '../../client/views/subject.ts';
import { clamp, wrap } from '../frame.ts';
import { markdownLines } from '../markdown.ts';
import { dim, hasColour, plain } from '../theme.ts';
import type { Tab } from './tab.ts';

const SCROLLBACK_LINES = 3000;
const COLOUR = /(\x1b\[[\d;:]*m)/;
const OTHER_SEQUENCES = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x0e\x0f]/g;

export const agentTab: Tab = {
  name: 'Agent',

  async load(subject, size, wantsHistory) {
    const screen = await previewOf(subject, {
      ...size,
      hasColour,
      scrollback: wantsHistory ? SCROLLBACK_LINES : size.height,
    });
    const notice = wrap(
      screen === '' && !isOver(subject) ? 'The agent has printed nothing yet.' : whyNoAgent(subject),
      size.width,
      dim,
    );
    if (screen) {
      const lines = [...colouredLines(screen), ...(isOver(subject) ? ['', ...notice] : [])];
      return { lines, isLive: true, hasMoreAbove: !wantsHistory };
    }
    const last = lastOutputOf(subject);
    // Until there is an agent, the space shows what it would be given.
    const brief = subject.kind === 'task' && subject.task.phase === 'planned' && subject.text?.text;
    if (brief && screen === null) return { lines: [...notice, '', ...markdownLines(brief, size.width)] };
    if (!last || screen === '') return { lines: notice };
    return { lines: [...wrap(last, size.width), '', ...notice], isLive: true };
  },

  // The engine tells when an idle agent stirs, so that one is looked at more and more rarely.
  refreshMs: (subject, stillMs) => clamp(2 * stillMs, 100, isAtWork(subject) ? 300 : 15_000),
};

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

/** Its last screen may still be there, but nothing more comes until the person acts. */
function isOver(subject: Subject): boolean {
  return subject.kind === 'task'
    ? subject.task.question !== null
    : subject.instance.status === 'exited' && !subject.instance.busy;
}

function whyNoAgent(subject: Subject): string {
  if (subject.kind === 'instance') {
    const { busy, detail, status } = subject.instance;
    if (busy) return `${busy.replace(/^./, (letter) => letter.toUpperCase())}…`;
    const state =
      status === 'paused' ? 'Paused, and its branch is free to check out.' : (detail ?? 'The agent is not running.');
    return `${state}\nPress r to resume it.`;
  }
  const { task } = subject;
  const question = task.question ?? questionBefore(subject);
  if (question) return `Question ${question} waits for you. Press o to answer it.`;
  if (task.activity) return `No agent now: ${task.activity}.`;
  if (task.phase === 'done') return `The task is done.${whatFollows(subject)}`;
  if (task.stale || task.skipped) return task.stale ? 'The task is no longer in the plan.' : 'The task was skipped.';
  if (task.blocked) return `No agent yet. This task waits for task ${task.blocked_by}.`;
  return 'No agent yet. Enter launches this task, and R runs the whole plan.';
}

/** The selection never moves by itself, so that a key acts on what it was meant for. This says where to look instead. */
function whatFollows({ stored }: TaskSubject): string {
  const active = stored?.run.tasks.find(({ work }) => work);
  if (active) return ` Select task ${active.address} to watch the work.`;
  return stored?.run.mode === 'finished' ? ' So is the run; klique summary tells how it went.' : '';
}
