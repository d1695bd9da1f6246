import { printable, printableJson } from '../text/printable.ts';
import { fitted } from './wrap.ts';

const hasColour = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';

/** Makes outside text safe, then colours it. So styles go around plain text only, never around each other. */
const style = (code: string) => (text: string) =>
  hasColour && text ? `\x1b[${code}m${printable(text)}\x1b[0m` : printable(text);

export const plain = printable;
export const bold = style('1');
export const dim = style('2');
export const red = style('31');
export const green = style('32');
export const yellow = style('33');
export const cyan = style('36');

/** Takes text that has been through one of the styles. On a terminal it is wrapped. */
export function print(styled: string): void {
  printAsIs(fitted(styled, process.stdout));
}

/** Prints code and data, in which a line break would mean something. */
export function printAsIs(styled: string): void {
  process.stdout.write(`${styled}\n`);
}

export function printJson(value: unknown, indent?: number): void {
  printAsIs(printableJson(value, indent));
}
