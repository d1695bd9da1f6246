import { codeSpans, isListItem, itemText, labelOf } from './inline.ts';
import { type CodeBlock, isBlank, type Line } from './lines.ts';
import type { Step } from './model.ts';
import { isShell } from './task-commands.ts';

/** A step, or the part of a task before its first step (`number` is null). */
export interface Passage {
  number: number | null;
  title: string;
  runs: Run[];
  expected: string | null;
}

/** Shell text that the plan tells its reader to run. */
export interface Run {
  script: string;
  /** The prose around the command. */
  remark: string;
  expected: string | null;
}

const STEP = /^(\*\*)?Step (\d{1,6})(?:\.\d{1,3}|[a-z])?(?: \([^()]{1,60}\))?(\*\*)? ?(?:[:：—–]|[.-](?= |\*))/i;
const RUN_LABEL = /^(?:(?:then |also |re-?)?run\b.*|verify|verification|validate|validation|(?:test )?commands?)$/;
const EXPECTED_LABEL = /^expect(?:ed)?\b/;
const VERIFYING =
  /\b(?:verif(?:y|ication)|validat(?:e|ion)|(?:re-?)?run|confirm|check|tests?|build|compile|lint|type-?check)\b/i;
const WRITING = /^(?:write|create|add|implement|update|modify|edit|replace|extend|append|document)\b/i;

export function passagesOf(lines: readonly Line[]): Passage[] {
  const bodies = [{ number: null as number | null, title: '', lines: [] as Line[] }];
  for (const line of lines.slice(1)) {
    const step = line.fenced ? null : stepHeadingOf(line);
    if (step) bodies.push({ ...step, lines: [] });
    bodies.at(-1)?.lines.push(line);
  }
  return bodies.map(({ number, title, lines }) => ({ number, title, ...readBody(title, lines) }));
}

export function stepsOf(passages: readonly Passage[]): Step[] {
  return passages.flatMap(({ number, title, runs: [run], expected }) =>
    number === null ? [] : [{ number, title, command: run?.script ?? null, expected: run?.expected ?? expected }],
  );
}

export function stepHeadingOf(line: Line): { number: number; title: string } | null {
  const text = line.heading?.text ?? itemText(line.text);
  const [whole, opening, number, closing] = STEP.exec(text) ?? [];
  if (whole === undefined || !(opening || line.heading)) return null;
  const rest = text.slice(whole.length);
  const end = opening && !closing ? closingBold(rest) : -1;
  return { number: Number(number), title: (end > 0 ? rest.slice(0, end) : rest.slice(end === 0 ? 2 : 0)).trim() };
}

/** Skips the stars of a glob in a code span. */
function closingBold(text: string): number {
  return text.replace(/`[^`]*`/g, (span) => ' '.repeat(span.length)).indexOf('**');
}

function readBody(title: string, lines: Line[]): Pick<Passage, 'runs' | 'expected'> {
  const content = lines.filter((line) => line.block || !(line.fenced || isBlank(line)));
  const runs: Run[] = [];
  let unjudged = 0;
  let first: string | null = null;
  let verifying = isVerifying(title);
  for (const [index, line] of content.entries()) {
    const before = content[index - 1];
    if (line.block) {
      const lead = before && !before.block && !stepHeadingOf(before) && !isExpected(before) ? before.text : '';
      const output =
        before !== undefined && isExpected(before) && (line.block.language === '' || labelOf(before.text)?.rest === '');
      const announced = RUN_LABEL.test(labelOf(lead)?.name ?? '') || isExpected(content[index + 1]);
      if (!output && isScript(line.block, lead) && (verifying || announced)) {
        runs.push({ script: line.block.code.trim(), remark: lead, expected: null });
      }
    } else if (isExpected(line)) {
      const expected = labelOf(line.text)?.rest || expectedBelow(content, index + 1);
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
  return line !== undefined && EXPECTED_LABEL.test(labelOf(line.text)?.name ?? '');
}

/** A shell fence can also be the content of a file to write. */
function isScript(block: CodeBlock, lead: string): boolean {
  const written = WRITING.test(itemText(lead)) && !/\brun\b/i.test(lead);
  const code = block.code.trim();
  const startsAsCommand = block.language === '' ? /^(?:[a-z.$#][^\s(:]*|[A-Z_]+=\S*)(?:\s|$)/.test(code) : code !== '';
  return isShell(block) && startsAsCommand && !code.startsWith('#!') && !written;
}

function expectedBelow(content: Line[], start: number): string | null {
  const block = content[start]?.block;
  if (block) return block.code.trim();
  const items: string[] = [];
  for (let at = start, line = content[at]; line && isListItem(line.text); line = content[++at]) {
    if (isExpected(line) || /^(?:\*\*)?run\b/i.test(itemText(line.text))) break;
    items.push(itemText(line.text));
  }
  return items.join('\n') || null;
}

/** "Run: `a` and `b`", "Run `a`", or "Run: a". A step's own line counts: "**Step 2: Verify** Run: `a`". */
function inlineRuns(line: Line, title: string): Run[] {
  const whole = itemText(line.text);
  const afterTitle = stepHeadingOf(line) ? whole.slice(whole.indexOf(title) + title.length) : null;
  const text = afterTitle?.replace(/^[*\s:.—–-]+/, '') ?? whole;
  const label = labelOf(text);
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
  const expected = /\bExpected:(?:\*\*)?(.*)/is.exec(after)?.[1]?.trim() || null;
  const remark = `${labelled ? label.name : ''} ${after}`;
  return scripts.filter(Boolean).map((script) => ({ script, remark, expected }));
}
