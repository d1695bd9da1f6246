import { clip } from '../../text/words.ts';
import type { Review, Role, Task } from '../state.ts';

/** What agents want later agents and the person to know. It outlasts fix rounds and the commit. */

export type Note = Task['notes'][number];

// The state has to stay small, so it keeps a task's newest notes. The history has them all, whole.
export const MAX_NOTES = 20;
export const MAX_NOTE_LENGTH = 800;

export function keepNotes(task: Task, by: Role, texts: readonly string[]): void {
  const news = notesBeyond(task.notes, by, texts.slice(0, MAX_NOTES));
  if (news.length > 0) task.notes = [...task.notes, ...news].slice(-MAX_NOTES);
}

/** Oldest first. The last reviews may have notes that the task lacks: too many, or from before tasks kept any. */
export function notesOf({ notes }: Task, reviews: readonly Review[]): Note[] {
  const all = [...notes];
  for (const review of reviews) all.push(...notesBeyond(all, review.by, review.notes));
  return all;
}

function notesBeyond(known: readonly Note[], by: Role, texts: readonly string[]): Note[] {
  return [...new Set(texts.map((text) => clip(text, MAX_NOTE_LENGTH)))]
    .filter((text) => !known.some((note) => note.text === text))
    .map((text) => ({ by, text }));
}
