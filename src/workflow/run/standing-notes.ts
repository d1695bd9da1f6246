import { KliqueError } from '../../errors.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { count } from '../../text/words.ts';
import type { Change } from '../change.ts';
import type { Run } from '../state.ts';

// The person's notes to every later agent of a run. Each brief carries them whole, hence the limits.

const MAX_NOTE_BYTES = 2000;
const MAX_TOTAL_BYTES = 8000;

export function addNote(change: Change, typed: string): void {
  const { run } = change;
  const text = typed.trim();
  if (!text) throw new KliqueError('The note is empty.', 'Say what later agents should know: klique note "TEXT"');
  if (run.mode === 'finished') {
    const cure = 'To change its work, use klique fix --text "TEXT". For tasks that you add, write it in the plan.';
    throw new KliqueError(`The run of ${run.name} has finished, so it takes no note.`, cure, 1);
  }
  const [size, total] = [bytesIn(text), bytesIn(run.notes.join('') + text)];
  if (size > MAX_NOTE_BYTES) {
    const cure = 'Shorten it, or put the text in a file of the repository and name that file in the note.';
    throw new KliqueError(`The note has ${size} bytes, and the limit is ${MAX_NOTE_BYTES}.`, cure);
  }
  if (total > MAX_TOTAL_BYTES) {
    const problem = `With this one, the run's notes would have ${total} bytes, and the limit is ${MAX_TOTAL_BYTES}.`;
    throw new KliqueError(problem, `Take one back with --remove N. To list them: ${listCommand(run)}`);
  }
  run.notes.push(text);
  change.record(null, { kind: 'note_added', text });
}

/** `number` counts from 1, as the list does. */
export function removeNote(change: Change, number: number): void {
  const { run } = change;
  const text = run.notes[number - 1];
  if (text === undefined) {
    const problem = `There is no note ${number}: the run of ${run.name} has ${count(run.notes.length, 'note')}.`;
    throw new KliqueError(problem, `To list them: ${listCommand(run)}`);
  }
  run.notes.splice(number - 1, 1);
  change.record(null, { kind: 'note_removed', text });
}

function listCommand({ name }: Run): string {
  return `klique note --plan ${shellQuote(name)}`;
}

function bytesIn(text: string): number {
  return new TextEncoder().encode(text).length;
}
