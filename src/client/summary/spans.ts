import { reviewersNamed, tasksNamed } from '../../wording/terms.ts';
import type { Milestone } from '../../workflow/milestones.ts';
import type { Reviewer } from '../../workflow/state.ts';
import type { Moment } from './moments.ts';

/** The things that time can go to, in the order and the words of a summary. */
export const KIND_NAMES = {
  implement: 'implementing',
  fix: 'fix rounds',
  review: 'reviews',
  checks: 'checks',
  replay: 'checks after a replay',
  klique: 'set-up, git and delivery',
  turn: 'waiting for an earlier task',
  held_back: 'held back after a wrong guess',
  place: 'waiting for a place',
  person: 'waiting for you',
  limit: 'waiting for a limit',
  queue: 'in the queue',
  watch: 'only watching',
  idle: 'not running',
};
export type SpanKind = keyof typeof KIND_NAMES;
export const SPAN_KINDS = Object.keys(KIND_NAMES) as SpanKind[];

/** A stretch of time that went to one thing. */
export interface Span {
  kind: SpanKind;
  label: string;
  start_ms: number;
  end_ms: number;
  /** The roles of two reviewers who read at once. Their attempts have the times of each. */
  reviewers?: [Reviewer, Reviewer];
}

type Doing = Pick<Span, 'kind' | 'label' | 'reviewers'>;

const IMPLEMENT: Doing = { kind: 'implement', label: 'implementer' };
const FIX: Doing = { kind: 'fix', label: 'fix round' };
const CHECKS: Doing = { kind: 'checks', label: KIND_NAMES.checks };
const OWN_WORK: Doing = { kind: 'klique', label: KIND_NAMES.klique };
const REPLAY: Doing = { kind: 'replay', label: KIND_NAMES.replay };
const TURN: Doing = { kind: 'turn', label: 'ready, and waiting for its turn' };
const APPROVAL: Doing = { kind: 'person', label: 'waiting for your approval' };
const WAITS: readonly SpanKind[] = ['turn', 'held_back', 'place', 'person', 'limit', 'queue', 'watch', 'idle'];
const LIMIT: Doing = { kind: 'limit', label: KIND_NAMES.limit };
const IDLE: Doing = { kind: 'idle', label: KIND_NAMES.idle };
const QUEUE: Doing = { kind: 'queue', label: KIND_NAMES.queue };
const AT_REST = { halted: IDLE, finished: IDLE, watching: { kind: 'watch', label: KIND_NAMES.watch } } as const;
const NO_PLACE: Record<'implementer' | 'checks', Doing> = {
  implementer: { kind: 'place', label: "waiting for an implementer's place" },
  checks: { kind: 'place', label: 'waiting for a place to be checked' },
};
const STAGE_AFTER: Partial<Record<Milestone['kind'], Doing>> = {
  checking: CHECKS,
  replayed: REPLAY,
  queued: TURN,
  checked: OWN_WORK,
  reviewed: OWN_WORK,
  refused: OWN_WORK,
  approved: OWN_WORK,
};

export function isWait({ kind }: Pick<Span, 'kind'>): boolean {
  return WAITS.includes(kind);
}

export function isAgentWork({ kind }: Span): boolean {
  return kind === 'implement' || kind === 'fix' || kind === 'review';
}

/** Takes a task's moments and the run's, in order. `until` ends what is still open. */
export function taskSpans(moments: readonly Moment[], until: number): Span[] {
  const spans: Span[] = [];
  let stage: Doing | null = null;
  let wait: Doing | null = null;
  let noPlace: Doing | null = null;
  let mode: 'running' | 'pausing' | 'resting' | 'stopped' = 'running';
  let isLimited = false;
  let since = 0;
  const close = (at: number, milestone: Milestone | null) => {
    const isChecked = milestone?.kind === 'checked' || (milestone?.kind === 'refused' && milestone.by === 'checks');
    // The history has no entry for the start of the checks after an answer, or of a reboot, only for their end.
    if (isChecked) wait = null;
    const checks = stage === REPLAY ? REPLAY : CHECKS;
    const going = isChecked ? checks : (noPlace ?? (isLimited ? LIMIT : stage));
    const working = milestone?.kind === 'lost' || mode === 'resting' ? IDLE : going;
    if (stage && working) extend(spans, mode === 'stopped' ? IDLE : (wait ?? working), since, at);
    since = at;
  };
  for (const { at, milestone, key } of moments) {
    if (at > until) break;
    close(at, key !== null || milestone.kind === 'lost' ? milestone : null);
    if (key === null) {
      if (milestone.kind === 'pausing') mode = isLimited || noPlace || (stage && isWait(stage)) ? 'resting' : 'pausing';
      if (milestone.kind === 'lost') mode = 'resting';
      if (milestone.kind === 'stopped') [mode, isLimited, noPlace] = ['stopped', false, null];
      // A stop starts the step over. Only the question after a finished stage is asked again.
      if (milestone.kind === 'stopped' && stage !== OWN_WORK && stage !== CHECKS) wait = null;
      if (milestone.kind === 'resumed' || milestone.kind === 'watching') mode = 'running';
    } else if (milestone.kind === 'begun') {
      stage ??= OWN_WORK;
    } else if (milestone.kind === 'crowded' || milestone.kind === 'admitted') {
      noPlace = milestone.kind === 'crowded' ? NO_PLACE[milestone.place] : null;
      if (stage?.kind === 'held_back') stage = OWN_WORK;
    } else {
      if (milestone.kind !== 'asked') noPlace = null;
      const next = stageAfter(milestone, stage);
      if (mode === 'pausing' && (next !== stage || wait || milestone.kind === 'limited')) mode = 'resting';
      // A budget's question can come and go within a wait for a limit.
      if (milestone.kind !== 'asked' && !(milestone.kind === 'answered' && wait))
        isLimited = milestone.kind === 'limited';
      stage = next;
      wait = waitAfter(milestone);
    }
  }
  close(until, null);
  return spans;
}

/** The run's own questions, and whatever time none of its tasks accounts for. */
export function runSpans(moments: readonly Moment[], ofTasks: readonly Span[], until: number): Span[] {
  const spans: Span[] = [];
  const covered = unionOf(ofTasks);
  let wait: Doing | null = null;
  let rest: keyof typeof AT_REST | null = null;
  let isQueued = false;
  // A deferred gate holds up no task, so it gets only the time in which none is under way.
  const unapproved = new Set<string | null>();
  moments.forEach(({ at, milestone, key }, index) => {
    if (milestone.kind === 'deferred') unapproved.add(key);
    if (milestone.kind === 'answered' || milestone.kind === 'implementing') unapproved.delete(key);
    if (milestone.kind === 'all_approved' || milestone.kind === 'finished') unapproved.clear();
    const startsTask = milestone.kind === 'implementing' && !milestone.isFix && !milestone.goesOn;
    // A question can be withdrawn with no entry, as by --yes. Whatever comes next shows that.
    if (startsTask || (key === null && milestone.kind !== 'pausing' && milestone.kind !== 'lost'))
      wait = waitAfter(milestone);
    if (key === null && milestone.kind === 'answered') wait = stillAsked(moments, index);
    if (milestone.kind === 'pausing' || milestone.kind === 'stopped' || milestone.kind === 'lost') rest = 'halted';
    if (milestone.kind === 'finished' || milestone.kind === 'watching') rest = milestone.kind;
    // What `sync`, `fix` and a watch do for a finished run does not set it going again.
    if (milestone.kind === 'resumed' || (rest !== 'halted' && startsTask && key?.startsWith('t'))) rest = null;
    if (milestone.kind === 'enqueued' || milestone.kind === 'turn_came')
      [rest, isQueued] = [null, milestone.kind === 'enqueued'];
    const going = isQueued ? QUEUE : unapproved.size > 0 ? APPROVAL : OWN_WORK;
    const doing = wait ?? (rest ? AT_REST[rest] : going);
    const end = moments[index + 1]?.at ?? until;
    const parts = wait ? [[at, end] as const] : outside(covered, at, end);
    for (const [from, to] of parts) extend(spans, doing, from, to);
  });
  return spans;
}

/** Two of the run's questions can be open at once. If the next answer is to an earlier question, that was still open. */
function stillAsked(moments: readonly Moment[], index: number): Doing | null {
  const next = moments.find(({ key }, at) => at > index && key === null)?.milestone;
  const wasAsked = (id: string | null) =>
    moments.some(({ milestone }, at) => at < index && milestone.kind === 'asked' && milestone.id === id);
  return next?.kind === 'answered' && wasAsked(next.id) ? waitAfter({ ...next, kind: 'asked' }) : null;
}

/** The time that any of the spans covers, in order. */
export function unionOf(spans: readonly Span[]): [number, number][] {
  const union: [number, number][] = [];
  for (const { start_ms: start, end_ms: end } of spans.toSorted((a, b) => a.start_ms - b.start_ms)) {
    const last = union.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else union.push([start, end]);
  }
  return union;
}

/** The parts of a stretch that a union leaves free. */
export function outside(union: readonly [number, number][], from: number, to: number): [number, number][] {
  const parts: [number, number][] = [];
  let free = from;
  for (const [start, end] of union) {
    if (start >= to) break;
    if (start > free) parts.push([free, start]);
    free = Math.max(free, end);
  }
  return free < to ? [...parts, [free, to]] : parts;
}

export function timeByKind(spans: readonly Span[]): Record<SpanKind, number> {
  const time = Object.fromEntries(SPAN_KINDS.map((kind) => [kind, 0])) as Record<SpanKind, number>;
  for (const { kind, start_ms: start, end_ms: end } of spans) time[kind] += end - start;
  return time;
}

function stageAfter(milestone: Milestone, stage: Doing | null): Doing | null {
  if (milestone.kind === 'implementing') return milestone.isFix ? FIX : IMPLEMENT;
  if (milestone.kind === 'reviewing') {
    const { by, second } = milestone;
    return { kind: 'review', label: reviewersNamed(milestone), ...(second && { reviewers: [by, second] }) };
  }
  if (milestone.kind === 'held_back')
    return { kind: 'held_back', label: `held back for ${tasksNamed(milestone.behind)}` };
  if (milestone.kind === 'asked') return stage ?? OWN_WORK;
  return milestone.kind === 'ended' ? null : (STAGE_AFTER[milestone.kind] ?? stage);
}

function waitAfter(milestone: Milestone): Doing | null {
  if (milestone.kind === 'asked') return { kind: 'person', label: `waiting for you (${milestone.id})` };
  return milestone.kind === 'visited' ? { kind: 'person', label: 'you, with the implementer' } : null;
}

function extend(spans: Span[], doing: Doing, from: number, to: number): void {
  if (to <= from) return;
  const last = spans.at(-1);
  if (last?.end_ms === from && last.label === doing.label) last.end_ms = to;
  else spans.push({ ...doing, start_ms: from, end_ms: to });
}
