import { oneLine, plainOutput } from '../text/printable.ts';
import { clip, paragraphs } from '../text/words.ts';
import type { Remark } from './forge.ts';

export interface Comment {
  /** Null for an account that is gone. */
  author: string | null;
  body: string;
  url: string | null;
}

const MAX_TEXT_LENGTH = 16_000;

export function ciRemark(name: string, outcome: string, text: string, url: string | null | undefined): Remark {
  return remark(`CI: ${name} (${outcome})`, text.trim() || 'It gave no details.', url);
}

export function changesRemark({ author, body, url }: Comment): Remark {
  return remark(`${author ?? 'someone'} requests changes`, body, url);
}

/** One remark for a whole conversation, since a reply may take back or sharpen what was first said. */
export function threadRemarks(path: string, line: number | null, [first, ...replies]: Comment[]): Remark[] {
  if (!first) return [];
  const text = paragraphs(first.body, ...replies.map(({ author, body }) => `${author ?? 'someone'} replied: ${body}`));
  return [remark(`${first.author ?? 'someone'} on ${path}${line ? `:${line}` : ''}`, text, first.url)];
}

function remark(source: string, text: string, url: string | null | undefined): Remark {
  return {
    source: oneLine(source),
    text: clip(plainOutput(text).trim(), MAX_TEXT_LENGTH),
    url: url ? oneLine(url) : null,
  };
}
