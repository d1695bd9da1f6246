import { wrapWords } from '../../../text/commit-line.ts';
import { defuse, encodeTriggers } from '../../../text/forge-triggers.ts';

/**
 * A trailer's value that has to be read back word for word. A long one is folded as git folds it: each further line
 * starts with a space. One that a forge would act on, or whose words are too long for that, is also put in quotes. In
 * those, %23 stands for "#" as in a URL, and a word is broken with "% ".
 */

/** A line's room for the key or the indent. The rest is for the longest word. */
const MARGIN = 20;

export function foldTrailer(key: string, value: string, width: number): string {
  const maxWord = width - MARGIN;
  const isFolded = `${key}: ${value}`.length > width;
  const isPlain =
    defuse(value) === value &&
    !value.startsWith('"') &&
    !(isFolded && (value.includes('Klique-') || value.split(' ').some((word) => word.length > maxWord)));
  return wrapWords([`${key}:`, ...(isPlain ? value : quoted(value, maxWord)).split(' ')], 1, width).join('\n ');
}

export function unfoldValue(folded: string): string {
  const value = folded.replace(/\n +/g, ' ');
  if (!/^".*"$/.test(value)) return value;
  const whole = value.slice(1, -1).replaceAll('% ', '');
  return whole.replace(/%([0-9A-F]{2})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

function quoted(value: string, maxWord: number): string {
  const encode = (marks: string) => marks.replace(/./g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  // A break may put any "#1", "@" or "GH-1" at the start of a word, and "Klique-" at the start of a line.
  const encoded = encodeTriggers(value.replace(/[%#!@]|-(?=\d)|(?<=Klique)-/g, encode), encode);
  const longWord = new RegExp(`\\S{${maxWord - 1}}[\\udc00-\\udfff]?(?=\\S)`, 'g');
  return `"${encoded}"`.replace(longWord, '$&% ');
}
