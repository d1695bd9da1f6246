import { oneLine, plainOutput } from '../text/printable.ts';
import { clip, paragraphs } from '../text/words.ts';
import type { Remark } from './forge.ts';
import type { Conversation, Failure } from './look.ts';

const MAX_TEXT_LENGTH = 16_000;

/** This reads the failure's output, which may cost a request. */
export async function failureRemark({ name, outcome, url, readOutput }: Failure): Promise<Remark> {
  return remark(`CI: ${name} (${outcome})`, (await readOutput()).trim() || 'It gave no details.', url);
}

/** One remark for a whole conversation, since a reply may take back or sharpen what was first said. */
export function conversationRemark({ place, requestsChanges, messages: [first, ...replies] }: Conversation): Remark {
  const where = place && `on ${place.path}${place.line ? `:${place.line}` : ''}`;
  const source = `${first?.author ?? 'someone'} ${where ?? (requestsChanges ? 'requests changes' : 'comments')}`;
  const text = paragraphs(first?.body, ...replies.map(({ author, body }) => `${author ?? 'someone'} replied: ${body}`));
  return remark(source, text, first?.url);
}

function remark(source: string, text: string, url: string | null | undefined): Remark {
  return {
    source: oneLine(source),
    text: clip(plainOutput(text).trim(), MAX_TEXT_LENGTH),
    url: url ? oneLine(url) : null,
  };
}
