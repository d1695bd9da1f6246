import * as z from 'zod';
import { oneLine, printable } from '../../text/printable.ts';
import { clip, indent, paragraphs } from '../../text/words.ts';
import { MAX_COMMENTS, MAX_TEXT_CHARS } from '../shared.ts';

const MAX_QUOTED_CHARS = 200;

const lineComment = z.object({
  path: z.string().max(4096),
  /** The line's number on its side. `old` is for a line that the change removes. */
  line: z.int().positive(),
  side: z.enum(['old', 'new']),
  /** The line as it was shown, by which it can be found after the file has changed. */
  code: z.string().max(MAX_TEXT_CHARS),
  /** The change no longer has that line. */
  is_outdated: z.boolean().optional(),
  text: z.string().trim().min(1).max(MAX_TEXT_CHARS),
});
type LineComment = z.infer<typeof lineComment>;

export const commentsSchema = z.array(lineComment).max(MAX_COMMENTS);

/** The person's words for the implementer, in the order of the files. */
export function describeComments(comments: readonly LineComment[], note = ''): string {
  const items = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(({ path, line, side, code, text, is_outdated: isOutdated }) => {
      const place = `${oneLine(path)}:${line}${side === 'old' ? ', a line that the change removes' : ''}`;
      // The code is the agent's own text, and as a string it cannot pass for the person's.
      const reads = isOutdated ? 'in an earlier version read' : 'reads';
      const quoted = code.trim() && `, which ${reads} ${JSON.stringify(clip(oneLine(code), MAX_QUOTED_CHARS))}`;
      return `- At ${place}${quoted}:\n${indent(printable(text))}`;
    });
  return paragraphs(note.trim(), items.join('\n'));
}
