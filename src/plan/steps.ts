import { codeSpans, isListItem, itemText, labelOf } from './inline.ts';
import { type CodeBlock, isBlank, type Line, subjectOf } from './lines.ts';
import type { Step } from './model.ts';
import { isShell } from './task-commands.ts';
import * as words from './vocabulary.ts';

/** A step, or the part of a task before its first step (`number` is null). */
export interface Passage {
  number: number | null;
  title: string;
  line: number;
  /** The plan calls it a step. The title of a mere list item is a whole sentence, which says less about its commands. */
  isNamed: boolean;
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

interface StepStart {
  number: number | null;
  title: string;
}

const RUN_LABEL = new RegExp(
  `^(?:(?:then |also |re-?)?run\\b.*|verify|verification|validate|validation|(?:test )?commands?|${words.RUN})$`,
);
const EXPECTED_LABEL = new RegExp(`^${words.EXPECTED}`);
const VERIFYING = new RegExp(
  `\\b(?:verif(?:y|ication)|validat(?:e|ion)|(?:re-?)?run|confirm|check|tests?|build|compile|lint|type-?check)\\b|${words.CHECKING_VERB}`,
  'i',
);
const WRITING = /^(?:write|create|add|implement|update|modify|edit|replace|extend|append|document)\b/i;
const LIST_STEP = /^ ?(?:[-*+][ \t]+\[[ xX~/-]\]|\d{1,4}[.)])[ \t]/;
/** A list under one of these says what holds before or after the task, not what to do. */
export const CONDITIONS =
  /^(?:acceptance|success criteria|done when|definition of done|exit criteria|pre-?(?:requisite|condition)|验收|驗收|完了条件)/;
const NO_STEPS = /^(?:files?\b|notes?$|context|background|problem|risks?$|interfaces|requirements)/;

/** The steps of a task: those that it calls steps, else its checkboxes, else its numbered list. */
export function passagesOf(lines: readonly Line[]): Passage[] {
  const body = lines.slice(1).filter((line) => line.block || !(line.fenced || isBlank(line)));
  const named = new Map<Line, StepStart>();
  for (const line of body) {
    if (line.step) named.set(line, line.step);
  }
  const starts = named.size > 0 ? named : listedSteps(body);
  const bodies: (StepStart & { line: number; lines: Line[] })[] = [
    { number: null, title: '', line: lines[0]?.number ?? 0, lines: [] },
  ];
  for (const line of body) {
    const step = starts.get(line);
    if (step) bodies.push({ number: step.number, title: step.title, line: line.number, lines: [] });
    bodies.at(-1)?.lines.push(line);
  }
  return bodies.map(({ number, title, line, lines }) =>
    passageOf({ number, title, line, isNamed: named.size > 0 }, lines),
  );
}

/** `content` holds no blank lines, and of a fence only its first. */
export function passageOf(start: Omit<Passage, 'runs' | 'expected'>, content: readonly Line[]): Passage {
  const { runs, expected } = readBody(start.title, content);
  return { number: start.number, title: start.title, line: start.line, isNamed: start.isNamed, runs, expected };
}

/** A heading or a bold label ends a listed step, and starts a passage that is none. */
function listedSteps(body: readonly Line[]): Map<Line, StepStart> {
  const listed = new Set<Line>();
  const captions = new Set<Line>();
  let isSteps = true;
  for (const line of body) {
    const caption = line.fenced ? null : subjectOf(line);
    if (caption !== null) {
      isSteps = !CONDITIONS.test(caption) && !NO_STEPS.test(caption);
      if (line.heading || !(RUN_LABEL.test(caption) || EXPECTED_LABEL.test(caption))) captions.add(line);
    } else if (!line.fenced && LIST_STEP.test(line.text)) {
      if (isSteps) listed.add(line);
    } else if (/^[-*+] /.test(line.text) && listed.size === 0 && !isSteps) isSteps = isFileItem(line);
  }
  const isBox = (line: Line) => !/^ ?\d+[.)][ \t]+(?!\[.\])/.test(line.text);
  const hasBoxes = [...listed].some(isBox);
  const starts = new Map<Line, StepStart>();
  let number = 0;
  for (const line of listed.size > 0 ? body : []) {
    if (captions.has(line)) starts.set(line, { number: null, title: line.heading?.text ?? '' });
    else if (listed.has(line) && isBox(line) === hasBoxes)
      starts.set(line, { number: ++number, title: itemText(line.text) });
  }
  return starts;
}

/** Steps often follow the list of files with no label of their own. */
function isFileItem({ label, text }: Line): boolean {
  return label !== null || text.includes('`');
}

export function stepsOf(passages: readonly Passage[]): Step[] {
  return passages.flatMap(({ number, title, runs: [run], expected }) =>
    number === null ? [] : [{ number, title, command: run?.script ?? null, expected: run?.expected ?? expected }],
  );
}

function readBody(title: string, content: readonly Line[]): Pick<Passage, 'runs' | 'expected'> {
  const runs: Run[] = [];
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

/** "Run: `a` and `b`", "Run `a`", or "Run: a". A step's own line counts: "**Step 2: Verify** Run: `a`". */
function inlineRuns(line: Line, title: string): Run[] {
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
