import type { Node } from 'jsonc-parser';
import { lineBefore, lineEndOf, splice } from '../../../text/offsets.ts';

// jsonc-parser's own edits lay out the neighbouring lines anew. These change nothing but what they must.

export function replaceValue(text: string, node: Node, value: string): string {
  return splice(text, node.offset, node.offset + node.length, JSON.stringify(value));
}

export function appendProperty(text: string, object: Node, key: string, value: string): string {
  return append(text, object, () => `${JSON.stringify(key)}:${/":\s/.test(text) ? ' ' : ''}${JSON.stringify(value)}`);
}

/** The new item takes one line or several, as the one before it does. */
export function appendObject(text: string, array: Node, value: object): string {
  const last = array.children?.at(-1);
  const isSpread = last && /[\r\n]/.test(text.slice(last.offset, last.offset + last.length));
  return append(text, array, (indent) => {
    if (isSpread) return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineEndOf(text) + indent);
    return /":\s/.test(text) ? oneLineObject(value) : JSON.stringify(value);
  });
}

function oneLineObject(value: object): string {
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${JSON.stringify(item)}`);
  return `{ ${members.join(', ')} }`;
}

function append(text: string, container: Node, render: (indent: string) => string): string {
  const last = container.children?.at(-1);
  const close = container.offset + container.length - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const isClosedBelow = /[\r\n]/.test(text.slice(contentEnd, close));
  const eol = lineEndOf(text);
  const indentAt = (offset: number) => /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? '';
  if (!last) {
    const outer = indentAt(container.offset);
    const indent = outer + indentUnit(text);
    if (!/[\r\n]/.test(text.trim())) return splice(text, contentEnd, contentEnd, render(''));
    return splice(text, contentEnd, contentEnd, eol + indent + render(indent) + (isClosedBelow ? '' : eol + outer));
  }
  const lastEnd = last.offset + last.length;
  const indent = indentAt(last.offset);
  if (!isClosedBelow) return splice(text, lastEnd, lastEnd, `,${/":\s/.test(text) ? ' ' : ''}${render(indent)}`);
  // A comment after the last item stays with that item.
  const tail = text.slice(lastEnd, contentEnd);
  const hasComma = tail.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, '').includes(',');
  const added = `${hasComma ? '' : ','}${tail}${eol}${indent}${render(indent)}${hasComma ? ',' : ''}`;
  return splice(text, lastEnd, contentEnd, added);
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}
