import type { Group } from './model.ts';

/** A group's name for people, such as "Phase 1: Parser". */
export function groupLabel({ kind, id, title }: Group): string {
  if (kind === 'section') return title;
  const word = kind === 'pr' ? 'PR' : kind.replace(/^./, (letter) => letter.toUpperCase());
  return `${word} ${id}${title && `: ${title}`}`;
}
