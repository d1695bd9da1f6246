import { openPrTitleOf } from './layout/headings.ts';
import type { Line } from './markdown/lines.ts';
import { scanLines } from './markdown/scan.ts';

const SKILL = /\b(?:executing-plans|execute-plan|subagent-driven-development)\b/i;
/** An order to use the skill opens its sentence. "Update the executing-plans skill" is only about the skill. */
const ORDER =
  /\b(?:required sub-skill|for (?:claude|codex|agentic workers|(?:ai )?agents))\b|(?:^|[.:>*-] ?|\b(?:must|please) )(?:use|invoke|follow|execute (?:this plan )?(?:with|using|via)) (?:the )?[`*@/$]{0,3}(?:[\w-]{1,30}:)?(?:executing-plans|execute-plan|subagent-driven-development)\b(?![/.]\w)/i;
/** A block quote that names the skill with its plugin is an order too, in whatever language. */
const QUOTED_ORDER = /\w:(?:executing-plans|execute-plan|subagent-driven-development)\b/i;

/** Drops what would set an agent to running the whole plan or opening a PR. The rest stays byte for byte. */
export function withoutDirectives(markdown: string): string {
  const dropped = new Set<number>();
  for (const unit of unitsOf(scanLines(markdown).lines)) {
    const text = unit.map((line) => line.text.trim()).join(' ');
    const orders = ORDER.test(text) || (text.startsWith('>') && QUOTED_ORDER.test(text));
    if (openPrTitleOf(text) !== null || (SKILL.test(text) && orders)) {
      for (const { number } of unit) dropped.add(number);
    }
  }
  return markdown
    .split(/(?<=\n)/)
    .filter((_, index) => !dropped.has(index + 1))
    .join('');
}

/** Single lines, except that a quote's wrapped lines go together, up to a blank line or its next bold label. */
function unitsOf(lines: readonly Line[]): Line[][] {
  const units: Line[][] = [];
  let quote: Line[] | null = null;
  for (const line of lines) {
    const quoted = line.fenced ? undefined : /^ {0,3}>(.*)/s.exec(line.text)?.[1]?.trim();
    if (quote && quoted && !/^\*\*(?!required)[^*]{1,60}(?::\*\*|\*\*:)/i.test(quoted)) {
      quote.push(line);
      continue;
    }
    const unit = [line];
    quote = quoted ? unit : null;
    if (!line.fenced && !line.heading) units.push(unit);
  }
  return units;
}
