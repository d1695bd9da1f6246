import { MAX_COMMIT_LINE, wrapWords } from '../text/commit-line.ts';
import { defuse, encodeTriggers } from '../text/defuse.ts';

/**
 * A trailer's value that has to be read back word for word. A long one is folded as git folds it: each further line
 * starts with a space. One that a forge would act on, or whose words are too long for that, is also put in quotes. In
 * those, %23 stands for "#" as in a URL, and a word is broken with "% ".
 */

const MAX_WORD = 80;
const LONG_WORD = new RegExp(`\\S{${MAX_WORD - 1}}[\\udc00-\\udfff]?(?=\\S)`, 'g');

export function foldTrailer(key: string, value: string): string {
  const isFolded = `${key}: ${value}`.length > MAX_COMMIT_LINE;
  const isPlain =
    defuse(value) === value &&
    !value.startsWith('"') &&
    !(isFolded && (value.includes('Klique-') || value.split(' ').some((word) => word.length > MAX_WORD)));
  return wrapWords([`${key}:`, ...(isPlain ? value : quoted(value)).split(' ')], 1).join('\n ');
}

export function unfoldValue(folded: string): string {
  const value = folded.replace(/\n +/g, ' ');
  if (!/^".*"$/.test(value)) return value;
  const whole = value.slice(1, -1).replaceAll('% ', '');
  return whole.replace(/%([0-9A-F]{2})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

function quoted(value: string): string {
  const encode = (marks: string) => marks.replace(/./g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  // A break may put any "#1", "@" or "GH-1" at the start of a word, and "Klique-" at the start of a line.
  const encoded = encodeTriggers(value.replace(/[%#!@]|-(?=\d)|(?<=Klique)-/g, encode), encode);
  return `"${encoded}"`.replace(LONG_WORD, '$&% ');
}
