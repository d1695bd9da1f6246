import { codeSpans, isListItem, itemText, labelOf } from '../markdown/inline.ts';
import type { CodeBlock, Line } from '../markdown/lines.ts';
import * as words from '../vocabulary.ts';
import { isShell } from './shell-blocks.ts';

/** Shell text that the plan tells its reader to run. */
export interface RunLine {
  script: string;
  /** The prose around the command. */
  remark: string;
  expected: string | null;
}

export const RUN_LABEL = new RegExp(
  `^(?:(?:then |also |re-?)?run\\b.*|verify|verification|validate|validation|(?:test )?commands?|${words.RUN})$`,
);
export const EXPECTED_LABEL = new RegExp(`^${words.EXPECTED}`);
const VERIFYING = new RegExp(
  `\\b(?:verif(?:y|ication)|validat(?:e|ion)|(?:re-?)?run|confirm|check|tests?|build|compile|lint|type-?check)\\b|${words.CHECKING_VERB}`,
  'i',
);
const WRITING = /^(?:write|create|add|implement|update|modify|edit|replace|extend|append|document)\b/i;

/** The commands of one step, and the first result that it expects. */
export function runLinesOf(title: string, content: readonly Line[]): { runs: RunLine[]; expected: string | null } {
  const runs: RunLine[] = [];
  let unjudged = 0;
  let first: string | null = null;
  let verifying = isVerifying(title);
  for (const [index, line] of content.entries()) {
    const before = content[index - 1];
    if (line.block) {
      const lead = before && !before.block && !before.step && !isExpected(before) ? before.text : '';
      const output =
        before !== undefined && isExpected(before) && (line.block.language === '' || before.label?.rest === '');
      const announced = RUN_LABEL.test(labelOf(lead)?.name ?? '') || isExpected(content[index + 1]);
      if (!output && isScript(line.block, lead) && (verifying || announced)) {
        runs.push({ script: line.block.code.trim(), remark: lead, expected: null });
      }
    } else if (isExpected(line)) {
      const expected = line.label?.rest || expectedBelow(content, index + 1);
      first ??= expected;
      for (const run of runs.slice(unjudged)) run.expected = expected;
      unjudged = runs.length;
    } else if (line.heading && index > 0) verifying = isVerifying(line.heading.text);
    else for (const run of inlineRuns(line, title)) runs.push(run);
  }
  return { runs, expected: first };
}

function isVerifying(title: string): boolean {
  return VERIFYING.test(title) && !WRITING.test(title);
}

function isExpected(line: Line | undefined): boolean {
  return line?.label ? EXPECTED_LABEL.test(line.label.name) : false;
}

/** A shell fence can also be the content of a file to write. */
function isScript(block: CodeBlock, lead: string): boolean {
  const written = WRITING.test(itemText(lead)) && !/\brun\b/i.test(lead);
  const code = block.code.trim();
  const startsAsCommand = block.language === '' ? /^(?:[a-z.$#][^\s(:]*|[A-Z_]+=\S*)(?:\s|$)/.test(code) : code !== '';
  return isShell(block) && startsAsCommand && !code.startsWith('#!') && !written;
}

function expectedBelow(content: readonly Line[], start: number): string | null {
  const block = content[start]?.block;
  if (block) return block.code.trim();
  const items: string[] = [];
  for (let at = start, line = content[at]; line && isListItem(line.text); line = content[++at]) {
    if (isExpected(line) || /^(?:\*\*)?run\b/i.test(itemText(line.text))) break;
    items.push(itemText(line.text));
  }
  return items.join('\n') || null;
}

/** Reads "Run: `a` and `b`", "Run `a`" and "Run: a", also on a step's own line: "**Step 2: Verify** Run: `a`". */
function inlineRuns(line: Line, title: string): RunLine[] {
  const mayRun = line.text.includes('`') || (line.step ? /run[:：]/i.test(line.text) : line.label?.name === 'run');
  if (!mayRun) return [];
  const whole = itemText(line.text);
  const afterTitle = line.step ? whole.slice(whole.indexOf(title) + title.length) : null;
  const text = afterTitle?.replace(/^[*\s:.—–-]+/, '') ?? whole;
  const label = line.step ? labelOf(text) : line.label;
  const labelled = label !== null && RUN_LABEL.test(label.name);
  const rest = labelled ? label.rest : text.replace(/^(?:then |re-?)?run (?=`)/i, '');
  if (!labelled && rest === text) return [];
  const scripts: string[] = [];
  let end = 0;
  for (const span of codeSpans(rest)) {
    if (!/^[,; ]{0,3}(?:and then|and|then|&&)? ?$/.test(rest.slice(end, span.start))) break;
    scripts.push(span.code);
    end = span.end;
  }
  if (scripts.length === 0) {
    return label?.name === 'run' && /^[a-z.][^`]*$/.test(rest) ? [{ script: rest, remark: '', expected: null }] : [];
  }
  const after = rest.slice(end);
  const expected = /\bExpected[:：](?:\*\*)?(.*)/is.exec(after)?.[1]?.trim() || null;
  const remark = `${labelled ? label.name : ''} ${after.slice(0, 400)}`;
  return scripts.filter(Boolean).map((script) => ({ script, remark, expected }));
}
