import { stripVTControlCharacters } from 'node:util';
import { widthOf } from '../text/width.ts';

const NARROWEST = 40;
/** A command that a person may copy. A break in it would run as two commands. */
const COMMAND = /(?<=^ *|: )(?:git|klique|cd|chmod|sudo|brew) .*/;

/** Wraps the text for a terminal. A pipe gets whole lines. */
export function fitted(styled: string, { isTTY, columns }: NodeJS.WriteStream): string {
  return isTTY ? wrapped(styled, columns) : styled;
}

/** Breaks styled lines between words, where a terminal would cut through one. A word that is too long stays whole. */
export function wrapped(styled: string, columns: number): string {
  if (columns < NARROWEST) return styled;
  return styled.replace(/^.+$/gm, (line) => (line.length * 2 <= columns ? line : wrappedLine(line, columns)));
}

function wrappedLine(line: string, columns: number): string {
  const bare = stripVTControlCharacters(line);
  const lead = leadOf(bare.slice(0, columns >> 1));
  const commandAt = COMMAND.exec(bare)?.index ?? bare.length;
  // Styles hold no space, so the two have the same words.
  const [words, bareWords] = [line.split(' '), bare.split(' ')];
  let [result, used, offset] = ['', 0, 0];
  for (const [index, word] of words.entries()) {
    const text = bareWords[index] ?? '';
    const needed = widthOf(offset === commandAt ? bare.slice(offset) : text);
    const mayBreak = offset > lead.length && offset <= commandAt && text !== '';
    const breaks = mayBreak && used + 1 + needed > columns;
    const gap = index === 0 ? '' : breaks ? `\n${' '.repeat(widthOf(lead))}` : ' ';
    result += gap + word;
    used = (breaks ? widthOf(lead) : used + gap.length) + widthOf(text);
    offset += text.length + 1;
  }
  return result;
}

/** What comes before a line's last column, its bullet or its question's id. The rest lines up under what follows. */
function leadOf(start: string): string {
  return /^(?:.* {2}(?=\S))?(?:[-!✓✗○] (?:\[.\] )?|\? q\d+ )?/.exec(start)?.[0] ?? '';
}
