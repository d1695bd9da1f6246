import { wrap } from './frame.ts';
import { active, bold, dim } from './theme.ts';

/** A task's text with its headings and code set apart. Every word stays as written. */
export function markdownLines(text: string, width: number): string[] {
  let fence = '';
  return text.split('\n').flatMap((line) => {
    const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark?.startsWith(fence)) {
      fence = fence ? '' : mark;
      return wrap(line, width, dim);
    }
    if (fence) return wrap(line, width, active);
    const heading = /^\*\*([^*]+)\*\*\s*$/.exec(line)?.[1] ?? /^#+ (.*)/.exec(line)?.[1];
    return heading ? wrap(heading, width, bold) : wrap(line, width);
  });
}
