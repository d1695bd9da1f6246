import { printable } from '../text/printable.ts';

// The screen uses only the terminal's own palette, and no yellow, white or black, so that it reads on light and dark backgrounds alike.

export const hasColour = !process.env.NO_COLOR;

/** Each style first makes its text safe. So styles go around plain text only, never around each other. */
export type Style = (text: string) => string;

export const plain: Style = (text) => printable(text).replaceAll('\t', '    ');

function style(attributes: string, colour = ''): Style {
  const codes = [attributes, hasColour && colour].filter(Boolean).join(';');
  return codes ? (text) => text && `\x1b[${codes}m${plain(text)}\x1b[0m` : plain;
}

export const bold = style('1');
export const dim = style('2');
export const selected = style('1;7');
export const accent = style('1', '36');
export const active = style('', '36');
export const good = style('', '32');
export const bad = style('', '31');
export const waiting = style('1', '35');
export const badge = style('1;7', '35');
