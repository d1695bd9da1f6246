import type { ComponentChildren } from 'preact';
import { printable } from '../../../text/printable.ts';
import { isWebAddress } from '../../../text/web-address.ts';

// Text from plans, agents, forges and people.

const INVISIBLE_MARKS = /[\u061c\u200b\u200e\u200f]/g;

/** Spells out what could hide or reorder the text. */
export function visible(text: string): string {
  return printable(text).replace(INVISIBLE_MARKS, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Right-to-left letters in it cannot move the words around it. */
export function Text({ children }: { children: string | null | undefined }) {
  return <bdi dir="ltr">{visible(children ?? '')}</bdi>;
}

/** Keeps its line breaks and indents. */
export function Prose({ children }: { children: string }) {
  return <p class="prose">{visible(children)}</p>;
}

export function OuterLink({ url, children }: { url: string | null; children: ComponentChildren }) {
  if (!url || !isWebAddress(url)) return <span>{children}</span>;
  return (
    <a class="outer" href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
