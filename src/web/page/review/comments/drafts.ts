import { useEffect, useState } from 'preact/hooks';
import * as z from 'zod/mini';
import type { ChangePlace } from '../../../server/places.ts';
import { type Line, linesOf, positionOf, type ShownFile } from '../diff/hunks.ts';

const draftSchema = z.object({
  id: z.string(),
  path: z.string(),
  line: z.int().check(z.positive()),
  side: z.enum(['old', 'new']),
  code: z.string(),
  text: z.string(),
});
export type Draft = z.infer<typeof draftSchema>;

/** One damaged comment does not cost the others. */
const storedSchema = z.object({
  note: z.catch(z.string(), ''),
  comments: z.array(z.catch(z.nullable(draftSchema), null)),
});

export interface Unsent {
  note: string;
  comments: Draft[];
}

export type Drafts = ReturnType<typeof useDrafts>;

/** What the browser refused to store. It lasts for as long as the tab does. */
const unsaved = new Map<string, Unsent>();

/** The person's unsent words on a change. They are stored at every key, and shared with their other tabs. */
export function useDrafts(place: ChangePlace) {
  const item = `klique drafts ${JSON.stringify(place)}`;
  const [unsent, setUnsent] = useState(() => load(item));
  useEffect(() => {
    const follow = () => setUnsent(load(item));
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, [item]);
  const change = (edit: (before: Unsent) => Partial<Unsent>) => {
    const before = load(item);
    const after = { ...before, ...edit(before) };
    store(item, after);
    setUnsent(after);
  };
  return {
    ...unsent,
    isSaved: !unsaved.has(item),
    count: unsent.comments.length + (unsent.note.trim() ? 1 : 0),
    setNote: (note: string) => change(() => ({ note })),
    put: (draft: Draft) =>
      change(({ comments }) => ({
        comments: comments.some(({ id }) => id === draft.id)
          ? comments.map((one) => (one.id === draft.id ? draft : one))
          : [...comments, draft],
      })),
    remove: (id: string) => change(({ comments }) => ({ comments: comments.filter((one) => one.id !== id) })),
    /** What was typed while they were on their way stays. */
    forget: (sent: Unsent) =>
      change(({ note, comments }) => ({
        note: note === sent.note ? '' : note,
        comments: comments.filter(({ id, text }) => !sent.comments.some((one) => one.id === id && one.text === text)),
      })),
  };
}

export function newDraft(path: string, line: Line): Draft {
  // randomUUID is missing on a page that is served by plain HTTP.
  const id = crypto.getRandomValues(new Uint32Array(2)).join('-');
  return { id, path, ...positionOf(line), code: line.text, text: '' };
}

/** A draft follows its line's text, to the nearest line that has it. A blank line says too little to be followed. */
export function lineOf(draft: Draft, files: ShownFile[]): Line | null {
  const file = files.find(({ path }) => path === draft.path);
  const distance = (line: Line) => Math.abs(positionOf(line).line - draft.line);
  const same = (file ? linesOf(file) : []).filter(
    (line) =>
      line.text === draft.code && positionOf(line).side === draft.side && (draft.code.trim() || distance(line) === 0),
  );
  return same.sort((a, b) => distance(a) - distance(b))[0] ?? null;
}

function load(item: string): Unsent {
  try {
    const { note, comments } = unsaved.get(item) ?? storedSchema.parse(JSON.parse(localStorage.getItem(item) ?? ''));
    return { note, comments: comments.flatMap((draft) => (draft?.text.trim() ? draft : [])) };
  } catch {
    return { note: '', comments: [] };
  }
}

function store(item: string, unsent: Unsent): void {
  try {
    if (unsent.note || unsent.comments.length > 0) localStorage.setItem(item, JSON.stringify(unsent));
    else localStorage.removeItem(item);
    unsaved.delete(item);
  } catch {
    unsaved.set(item, unsent);
  }
}
