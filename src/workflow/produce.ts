/**
 * Edits plain JSON data without changing it. The rules read every task many times an event, so a proxy for each would
 * cost too much, and so would a new copy of each. An item of a list keeps its draft for as long as no edit touches it.
 */

type Fields = Record<string, unknown>;

interface Draft {
  original: object;
  value: object;
  /** What `value` held when it was made: a list's length and its items; an object's keys and fields, and then null. */
  trace: unknown[];
  /** No edit has it, and the last one left it as it was. */
  isFree: boolean;
}

/** By the frozen item that each is a copy of. */
const drafts = new WeakMap<object, Draft>();

/** Returns what `edit` makes of a copy, frozen. A frozen item of a list that it leaves alone stays the same object. */
export function produce<T>(before: T, edit: (draft: T) => void): T {
  const lent = new Map<object, Draft>();
  const lend = (item: object) => {
    if (!Object.isFrozen(item)) return copy(item);
    const draft = takeDraft(item);
    lent.set(draft.value, draft);
    return draft.value;
  };
  const open = (value: object): object => mapParts(value, Array.isArray(value) ? lend : open);
  // What the edit has put in may be its caller's, so that is copied too, and not frozen in place.
  const close = (value: object): object => {
    const draft = lent.get(value);
    if (!draft || follow(value, draft.trace, 0) !== draft.trace.length) return Object.freeze(mapParts(value, close));
    draft.isFree = true;
    return draft.original;
  };
  const whole = open({ root: before }) as { root: T };
  edit(whole.root);
  return (close(whole) as typeof whole).root;
}

function takeDraft(original: object): Draft {
  const kept = drafts.get(original);
  if (kept?.isFree) return Object.assign(kept, { isFree: false });
  const draft: Draft = { original, value: copy(original), trace: [], isFree: false };
  record(draft.value, draft.trace);
  drafts.set(original, draft);
  return draft;
}

function copy(value: object): object {
  return mapParts(value, copy);
}

/** A shallow copy, with `change` applied to each object and list in it. */
function mapParts(value: object, change: (part: object) => object): object {
  if (Array.isArray(value)) return value.map((item: unknown) => (isObject(item) ? change(item) : item));
  const fields: Fields = { ...value };
  for (const key in fields) {
    const field = fields[key];
    if (isObject(field)) fields[key] = change(field);
  }
  return fields;
}

function record(value: unknown, trace: unknown[]): void {
  if (Array.isArray(value)) {
    trace.push(value.length);
    for (const item of value) {
      trace.push(item);
      record(item, trace);
    }
  } else if (isObject(value)) {
    for (const key in value) {
      trace.push(key, value[key]);
      record(value[key], trace);
    }
    trace.push(null);
  }
}

/** Where the value's part of the trace ends, or -1 if it differs. An equal object in place of its own is a difference. */
function follow(value: object, trace: readonly unknown[], start: number): number {
  let at = start;
  if (Array.isArray(value)) {
    if (trace[at++] !== value.length) return -1;
    for (const item of value) {
      if (trace[at++] !== item) return -1;
      if (isObject(item)) at = follow(item, trace, at);
      if (at < 0) return -1;
    }
    return at;
  }
  for (const key in value) {
    const field = (value as Fields)[key];
    if (trace[at++] !== key || trace[at++] !== field) return -1;
    if (isObject(field)) at = follow(field, trace, at);
    if (at < 0) return -1;
  }
  return trace[at] === null ? at + 1 : -1;
}

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}
