import type { Cue, Mark } from './cues.ts';

export const SPAN_KINDS = [
  'implement',
  'fix',
  'review',
  'checks',
  'replay',
  'klique',
  'turn',
  'person',
  'limit',
  'idle',
] as const;
export type SpanKind = (typeof SPAN_KINDS)[number];

/** A stretch of time that went to one thing. */
export interface Span {
  kind: SpanKind;
  label: string;
  start_ms: number;
  end_ms: number;
}

type Doing = Pick<Span, 'kind' | 'label'>;
type Moment = Pick<Mark, 'at' | 'cue' | 'key'>;

const CHECKS: Doing = { kind: 'checks', label: 'checks' };
const OWN_WORK: Doing = { kind: 'klique', label: 'set-up, git and delivery' };
const REPLAY: Doing = { kind: 'replay', label: 'checks after a replay' };
const TURN: Doing = { kind: 'turn', label: 'ready, and waiting for its turn' };
const APPROVAL: Doing = { kind: 'person', label: 'waiting for your approval' };
const WAITS: readonly SpanKind[] = ['turn', 'person', 'limit', 'idle'];
const LIMIT: Doing = { kind: 'limit', label: 'waiting for a limit' };
const IDLE: Doing = { kind: 'idle', label: 'not running' };

export function isWait({ kind }: Pick<Span, 'kind'>): boolean {
  return WAITS.includes(kind);
}

/** Takes a task's marks and the run's, in order. `until` ends what is still open. */
export function taskSpans(moments: readonly Moment[], until: number): Span[] {
  const spans: Span[] = [];
  let stage: Doing | null = null;
  let wait: Doing | null = null;
  let mode: 'running' | 'pausing' | 'resting' | 'stopped' = 'running';
  let isLimited = false;
  let since = 0;
  const close = (at: number, cue: Cue | null) => {
    const isChecked = cue?.kind === 'checked' || (cue?.kind === 'refused' && cue.by === 'checks');
    // Nothing marks the start of the checks after an answer, or of a reboot: only their end tells.
    if (isChecked) wait = null;
    const checks = stage === REPLAY ? REPLAY : CHECKS;
    const working = cue?.kind === 'lost' || mode === 'resting' ? IDLE : isChecked ? checks : isLimited ? LIMIT : stage;
    if (stage && working) extend(spans, mode === 'stopped' ? IDLE : (wait ?? working), since, at);
    since = at;
  };
  for (const { at, cue, key } of moments) {
    if (at > until) break;
    close(at, key !== null || cue.kind === 'lost' ? cue : null);
    if (key === null) {
      if (cue.kind === 'pausing') mode = isLimited ? 'resting' : 'pausing';
      if (cue.kind === 'lost') mode = 'resting';
      if (cue.kind === 'stopped') [mode, isLimited] = ['stopped', false];
      // A stop starts the step over. Only the question after a finished stage is asked again.
      if (cue.kind === 'stopped' && stage !== OWN_WORK && stage !== CHECKS) wait = null;
      if (cue.kind === 'resumed') mode = 'running';
    } else if (cue.kind === 'begun') {
      stage ??= OWN_WORK;
    } else {
      const next = stageAfter(cue, stage);
      if (mode === 'pausing' && (next !== stage || wait || cue.kind === 'limited')) mode = 'resting';
      // A budget's question can come and go within a wait for a limit.
      if (cue.kind !== 'asked' && !(cue.kind === 'answered' && wait)) isLimited = cue.kind === 'limited';
      stage = next;
      wait = waitAfter(cue);
    }
  }
  close(until, null);
  return spans;
}

/** The run's own questions, and whatever time none of its tasks accounts for. */
export function runSpans(marks: readonly Mark[], ofTasks: readonly Span[], until: number): Span[] {
  const spans: Span[] = [];
  const covered = unionOf(ofTasks);
  let wait: Doing | null = null;
  let rest: 'halted' | 'finished' | null = null;
  // A deferred gate holds up no task, so it gets only the time in which none is under way.
  const unapproved = new Set<string | null>();
  marks.forEach(({ at, cue, key }, index) => {
    if (cue.kind === 'deferred') unapproved.add(key);
    if (cue.kind === 'answered' || cue.kind === 'implementing') unapproved.delete(key);
    if (cue.kind === 'all_approved' || cue.kind === 'finished') unapproved.clear();
    const startsTask = cue.kind === 'implementing' && !cue.isFix;
    // A question can be withdrawn with no entry, as by --yes. Whatever comes next shows that.
    if (startsTask || (key === null && cue.kind !== 'pausing' && cue.kind !== 'lost')) wait = waitAfter(cue);
    if (key === null && cue.kind === 'answered') wait = stillAsked(marks, index);
    if (cue.kind === 'pausing' || cue.kind === 'stopped' || cue.kind === 'lost') rest = 'halted';
    if (cue.kind === 'finished') rest = 'finished';
    // What `sync` and `fix` do for a finished run does not set it going again.
    if (cue.kind === 'resumed' || (rest === 'finished' && startsTask && key?.startsWith('t'))) rest = null;
    const doing = wait ?? (rest ? IDLE : unapproved.size > 0 ? APPROVAL : OWN_WORK);
    const end = marks[index + 1]?.at ?? until;
    const parts = wait ? [[at, end] as const] : outside(covered, at, end);
    for (const [from, to] of parts) extend(spans, doing, from, to);
  });
  return spans;
}

/** Two of the run's questions can be open at once. One that is answered later shows that it was. */
function stillAsked(marks: readonly Mark[], index: number): Doing | null {
  const next = marks.find(({ key }, at) => at > index && key === null)?.cue;
  const wasAsked = (id: string) => marks.some(({ cue }, at) => at < index && cue.kind === 'asked' && cue.id === id);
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
  const time = {
    implement: 0,
    fix: 0,
    review: 0,
    checks: 0,
    replay: 0,
    klique: 0,
    turn: 0,
    person: 0,
    limit: 0,
    idle: 0,
  };
  for (const { kind, start_ms: start, end_ms: end } of spans) time[kind] += end - start;
  return time;
}

function stageAfter(cue: Cue, stage: Doing | null): Doing | null {
  switch (cue.kind) {
    case 'implementing':
      return cue.isFix ? { kind: 'fix', label: 'fix round' } : { kind: 'implement', label: 'implementer' };
    case 'reviewing':
      return { kind: 'review', label: cue.by };
    case 'checking':
      return CHECKS;
    case 'replayed':
      return REPLAY;
    case 'queued':
      return TURN;
    case 'checked':
    case 'reviewed':
    case 'refused':
    case 'approved':
      return OWN_WORK;
    case 'asked':
      return stage ?? OWN_WORK;
    case 'ended':
      return null;
    default:
      return stage;
  }
}

function waitAfter(cue: Cue): Doing | null {
  if (cue.kind === 'asked') return { kind: 'person', label: `waiting for you (${cue.id})` };
  return cue.kind === 'visited' ? { kind: 'person', label: 'you, with the implementer' } : null;
}

function extend(spans: Span[], doing: Doing, from: number, to: number): void {
  if (to <= from) return;
  const last = spans.at(-1);
  if (last?.end_ms === from && last.label === doing.label) last.end_ms = to;
  else spans.push({ ...doing, start_ms: from, end_ms: to });
}
