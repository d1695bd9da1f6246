export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function clip(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function firstLine(text: string): string {
  return text.trim().split('\n', 1)[0] ?? '';
}

export function lastLines(text: string, amount: number): string {
  return text.trimEnd().split('\n').slice(-amount).join('\n');
}

/** Names the first few, and counts the rest. */
export function someOf(items: readonly string[], max: number): string {
  const rest = items.length - max;
  return rest > 0 ? `${items.slice(0, max).join(', ')} and ${rest} more` : items.join(', ');
}

export function indent(text: string, prefix = '  '): string {
  return text.replace(/^(?=.)/gm, prefix);
}

export function bullets(items: readonly string[], mark = '- '): string {
  return items.map((item) => mark + indent(item.trim(), ' '.repeat(mark.length)).trimStart()).join('\n');
}

/** Joins the parts that are there, with a blank line between them. */
export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** A form of the text that is safe in a branch name, a file name and a tmux session name. */
export function slug(text: string, fallback: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [fallback];
  return [...words.join('-')].slice(0, 48).join('').replace(/-$/, '');
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function shortId(objectId: string): string {
  return objectId.slice(0, 7);
}
