import { isListItem } from './inline.ts';
import { captionOf, indentOf, isBlank, isRule, type Line } from './lines.ts';

/**
 * What stands under a label or heading such as `**Files:**`: the rest of its line, then the items of the list
 * below it with their markers. A wrapped item is joined into one line.
 */
export function labelledItems(lines: readonly Line[], name: RegExp, { endAtCheckbox = false } = {}): string[] {
  const items: string[] = [];
  let minIndent: number | null = null;
  let inItem = false;
  for (const line of lines) {
    const rest = line.fenced ? null : restAfter(line, name);
    if (rest === null && minIndent === null) continue;
    const indent = indentOf(line.text);
    if (rest !== null) {
      // A label that is a list item itself owns only the items nested in it.
      minIndent = isListItem(line.text) ? indent + 1 : 0;
      inItem = false;
      if (rest !== '') items.push(rest);
    } else if (minIndent === null || isBlank(line) || (line.fenced && indent > 0)) inItem = false;
    else if (line.fenced || isRule(line) || line.step || indent < minIndent) minIndent = null;
    else if (endAtCheckbox && /^[-*+] \[[ xX-]\]/.test(line.text)) minIndent = null;
    else if (isListItem(line.text)) {
      items.push(line.text.trim());
      inItem = true;
    } else if (indent === 0) minIndent = null;
    else if (inItem) items[items.length - 1] += ` ${line.text.trim()}`;
  }
  return items;
}

function restAfter(line: Line, name: RegExp): string | null {
  if (line.step) return null;
  const caption = captionOf(line);
  if (caption !== null && name.test(caption)) return '';
  return line.label && name.test(line.label.name) ? line.label.rest : null;
}
