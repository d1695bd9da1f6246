import { eastAsianWidth } from 'get-east-asian-width';

/** The columns that plain text takes. It may overcount joined emoji; telling those apart costs 60 ms at start-up. */
export function widthOf(text: string): number {
  const characters = [...text.replace(/[\p{Mn}\p{Cf}]/gu, '')];
  return characters.reduce((width, character) => width + eastAsianWidth(character.codePointAt(0) ?? 0), 0);
}
