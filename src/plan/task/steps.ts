import { EXPECTED_LABEL, RUN_LABEL, type RunLine, runLinesOf } from '../checks/run-lines.ts';
import { itemText } from '../markdown/inline.ts';
import { isBlank, type Line, subjectOf } from '../markdown/lines.ts';
import type { Step } from '../model.ts';

/** A step, or the part of a task before its first step (`number` is null). */
export interface Passage {
  number: number | null;
  title: string;
  line: number;
  /** The plan calls it a step. The title of a mere list item is a whole sentence, which says less about its commands. */
  isNamed: boolean;
  runs: RunLine[];
  expected: string | null;
}

type StepStart = Pick<Passage, 'number' | 'title'>;
type PassageStart = Omit<Passage, 'runs' | 'expected'>;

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
  const isNamed = named.size > 0;
  const passages: Passage[] = [];
  let start: PassageStart = { number: null, title: '', line: lines[0]?.number ?? 0, isNamed };
  let content: Line[] = [];
  for (const line of body) {
    const step = starts.get(line);
    if (step) {
      passages.push(passageOf(start, content));
      start = { number: step.number, title: step.title, line: line.number, isNamed };
      content = [];
    }
    content.push(line);
  }
  return [...passages, passageOf(start, content)];
}

/** `content` holds no blank lines, and of a fence only its first. */
export function passageOf({ number, title, line, isNamed }: PassageStart, content: readonly Line[]): Passage {
  const { runs, expected } = runLinesOf(title, content);
  // V8 takes many times as long to spread two objects, and a plan may have tens of thousands of steps.
  return { number, title, line, isNamed, runs, expected };
}

/** Commands that stand in no step. */
export function passageOfRuns(runs: RunLine[], line: number): Passage {
  return { number: null, title: '', line, isNamed: false, runs, expected: null };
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
  const steps: Step[] = [];
  for (const { number, title, runs, expected } of passages) {
    if (number !== null)
      steps.push({ number, title, command: runs[0]?.script ?? null, expected: runs[0]?.expected ?? expected });
  }
  return steps;
}
