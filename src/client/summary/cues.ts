import type { Entry } from '../../workflow/state.ts';
import { ROLE_NAMES } from '../../workflow/wording.ts';

/** What a history entry means for the summary. This is the one file that depends on the history's wording. */
export type Cue =
  | { kind: 'implementing'; isFix: boolean }
  | { kind: 'reviewing'; by: string }
  | { kind: 'reviewed'; by: string; approved: boolean }
  | { kind: 'refused'; by: 'checks' | 'commit hook' | 'replay'; why: string }
  | { kind: 'asked' | 'deferred' | 'answered'; id: string }
  | { kind: 'queued' | 'replayed' | 'all_approved' }
  | { kind: 'begun' | 'visited' | 'checking' | 'checked' | 'approved' | 'limited' | 'freed' | 'ended' }
  | { kind: 'pausing' | 'stopped' | 'lost' | 'resumed' | 'finished' | 'moved_on' };

export interface Mark {
  at: number;
  cue: Cue;
  /** The task's key, or null for the run as a whole. */
  key: string | null;
  detail: string | null;
}

const OF_AGENT = new RegExp(`^the (${Object.values(ROLE_NAMES).join('|')}) (approves|asks for changes)?`);

export function marksOf(entries: readonly Entry[]): Mark[] {
  let latest = 0;
  return entries.flatMap((entry) => {
    // A clock that was set back must not make a stage end before it began.
    latest = Math.max(latest, Date.parse(entry.at));
    const cue = cueOf(entry);
    return cue ? [{ at: latest, cue, key: entry.key, detail: entry.detail }] : [];
  });
}

function cueOf(entry: Entry): Cue | null {
  if (entry.event === 'question') {
    const kind = entry.text.endsWith(' — committed, and waits for your approval') ? 'deferred' : 'asked';
    return { kind, id: entry.text.match(/^Question (\w+)/)?.[1] ?? '' };
  }
  if (entry.event === 'answer') {
    if (entry.text.endsWith(' with auto.')) return { kind: 'all_approved' };
    return { kind: 'answered', id: entry.text.match(/^You answered (\w+)/)?.[1] ?? '' };
  }
  return entry.key === null ? runCue(entry) : taskCue(entry);
}

function runCue({ event, text }: Entry): Cue | null {
  if (event === 'delivery') return { kind: 'moved_on' };
  if (event !== 'run') return null;
  if (text.startsWith('Resumed')) return { kind: 'resumed' };
  if (text.startsWith('Pausing')) return { kind: 'pausing' };
  if (text.startsWith('Paused')) return { kind: 'lost' };
  if (/^(Stopped|Not started)/.test(text)) return { kind: 'stopped' };
  const isClosing = /^(All tasks complete|\d+ tasks? implemented|Task \S+ is complete|The task is no longer)/.test(
    text,
  );
  return { kind: isClosing ? 'finished' : 'moved_on' };
}

function taskCue({ event, task, text }: Entry): Cue | null {
  const said = text.replace(`Task ${task}: `, '');
  switch (event) {
    case 'stage':
      return stageCue(said);
    case 'report':
    case 'setback': {
      const [, by, verdict] = said.match(OF_AGENT) ?? [];
      if (by && verdict) return { kind: 'reviewed', by, approved: verdict === 'approves' };
      if (event === 'report') return { kind: 'checking' };
      // A turn that broke off at a limit says nothing of the work.
      if (by) return null;
      return { kind: 'refused', by: said.startsWith('a commit hook') ? 'commit hook' : 'checks', why: said };
    }
    case 'replay':
      return said.includes('where it conflicts') ? { kind: 'refused', by: 'replay', why: said } : { kind: 'replayed' };
    case 'wait':
      return { kind: 'limited' };
    case 'checks':
      return { kind: 'checked' };
    case 'approved':
      return { kind: 'approved' };
    case 'commit':
      return { kind: 'ended' };
    case 'note':
      return /(checks run|checked and reviewed) again\.$/.test(said) ? { kind: 'checking' } : null;
    default:
      return null;
  }
}

function stageCue(said: string): Cue | null {
  // First, since a title stands before these words and could begin like any of the others.
  if (said.endsWith(' — implementing')) return { kind: 'implementing', isFix: false };
  if (said.startsWith('back to the implementer')) return { kind: 'implementing', isFix: true };
  if (said.startsWith('with the ')) return { kind: 'reviewing', by: said.slice('with the '.length) };
  if (said.startsWith('ready, and waits')) return { kind: 'queued' };
  if (said.startsWith('the wait is over')) return { kind: 'freed' };
  if (said.startsWith('you attached')) return { kind: 'visited' };
  return /^(skipped|back to planned|taken out)/.test(said) ? { kind: 'ended' } : null;
}
