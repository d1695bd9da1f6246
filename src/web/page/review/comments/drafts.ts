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
  stamp: z.catch(z.optional(z.string()), undefined),
  comments: z.array(z.catch(z.nullable(draftSchema), null)),
});

export interface Unsent {
  note: string;
  /** New at each edit, so that the server can tell a second sending of the same drafts. */
  stamp?: string;
  comments: Draft[];
}

export type Drafts = ReturnType<typeof useDrafts>;

/** What the browser refused to store. It lasts for as long as the tab does. */
const unsaved = new Map<string, Unsent>();

/** The person's unsent words on a change. They are stored at every key, and shared with their other tabs. */
export function useDrafts(place: ChangePlace) {
  const item = itemOf(place);
  const [unsent, setUnsent] = useState(() => load(item));
  useEffect(() => {
    const follow = () => setUnsent(load(item));
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, [item]);
  const change = (edit: (before: Unsent) => Partial<Unsent>) => {
    const before = load(item);
    const after = { ...before, ...edit(before), stamp: newId() };
    store(item, after);
    setUnsent(after);
  };
  return {
    ...unsent,
    isSaved: !unsaved.has(item),
    count: countOf(unsent),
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

export function countDrafts(places: ChangePlace[]): number {
  return places.reduce((sum, place) => sum + countOf(load(itemOf(place))), 0);
}

export function newDraft(path: string, line: Line): Draft {
  return { id: newId(), path, ...positionOf(line), code: line.text, text: '' };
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

function itemOf(place: ChangePlace): string {
  return `klique drafts ${JSON.stringify(place)}`;
}

function countOf({ note, comments }: Unsent): number {
  return comments.length + (note.trim() ? 1 : 0);
}

/** randomUUID is missing on a page that is served by plain HTTP. */
function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join('-');
}

function load(item: string): Unsent {
  try {
    const { comments, ...rest } = unsaved.get(item) ?? storedSchema.parse(JSON.parse(localStorage.getItem(item) ?? ''));
    return { ...rest, comments: comments.flatMap((draft) => (draft?.text.trim() ? draft : [])) };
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
