import { between, documentTitle, indexOfLine, isBlank, type Line } from '../markdown/lines.ts';
import { chainOf, type Section, sectionsOver } from '../markdown/sections.ts';
import { CONDITIONS } from '../task/steps.ts';
import * as words from '../vocabulary.ts';
import { type Box, hasTopNumber } from './boxes.ts';

/** Which of a document's checkboxes are work to do. */
export interface Checklist {
  /** The items, in the order of the document. */
  items: Box[];
  /** The boxes that stand for a group of items. */
  parents: Set<Box>;
  /** Each item is a piece of work with details of its own, not a one-line step. */
  hasLargeItems: boolean;
  /** The headings over the items say nothing of them. */
  isUngrouped?: true;
}

const NOT_WORK =
  /^(?:open questions?|questions?|non-?goals?|goals?$|risks?\b|requirements$|assumptions|decisions?$|approvals?$|sign-?off|post-completion)/;
const WORK = new RegExp(
  `^(?:(?:implementation |remaining |open )?(?:${words.TASK}(?:s|n| list| breakdown)?(?: ?(?:/|&|and) ?sub-?tasks)?|to-? ?dos?(?: list)?)|work items|action items|実装タスク|任务清单|任务列表)$`,
);
const STORY_TASKS = /^tasks ?(?:\/|&|and) ?sub-?tasks$/;
const MAYBE_WORK = new RegExp(
  `^(?:${words.PHASE}|${words.STEP}|implementation|checklist|plan|work|milestone|stage|pr \\d)`,
);
const PLAN_TITLE =
  /\bimplementation (?:plan|tasks)\b|^\W*(?:plan|tasks|to-?do)\b|\b(?:plan|tasks|to-?dos?|checklist)\W*$|(?:计划|計画|計劃|任务|清单|タスク|계획)$/i;
const DESIGN_TITLE = /\b(?:design|spec|specification|proposal|rfc|adr|prd)\b|设计|設計|规格|仕様|설계/i;
/** Thresholds for the share of a document's prose that lies in its items. */
const DENSE = 0.5;
const SPARSE = 0.15;

/** Null when the boxes are no plan, as with the acceptance criteria of a design. */
export function checklistOf(boxes: readonly Box[], lines: readonly Line[]): Checklist | null {
  if (boxes.length === 0) return null;
  const checklist = byDialect(boxes, lines);
  return checklist.items.length > 0 && isPlan(checklist, lines) ? checklist : null;
}

/** A BMAD story has its work under "Tasks / Subtasks". The boxes in its notes and its QA review are none. */
export function storyOf(boxes: readonly Box[], lines: readonly Line[]): Checklist | null {
  const own = boxes.filter(({ section }) => headingsOver(section).some((name) => STORY_TASKS.test(name)));
  const checklist = own.length > 0 ? byDialect(own, lines) : null;
  if (!checklist?.items.length) return null;
  const { items, hasLargeItems } = checklist;
  const hasSubtasks = items.filter(({ children }) => children.length > 0).length * 2 > items.length;
  return { ...checklist, hasLargeItems: hasLargeItems || hasSubtasks };
}

export function isCoded({ id }: Box): boolean {
  return id?.startsWith('T') ?? false;
}

function byDialect(boxes: readonly Box[], lines: readonly Line[]): Checklist {
  const top = boxes.filter(({ parent }) => !parent);
  const coded = boxes.filter(isCoded);
  const numbered = boxes.filter((box) => box.id !== null && !isCoded(box));
  const flat = (items: readonly Box[]) => ({ items: [...items], parents: new Set<Box>(), hasLargeItems: false });
  // spec-kit: items have ids such as T001, and the other boxes are checks on the list itself.
  if (coded.length > 1 ? coded.length * 2 >= numbered.length : coded.length === top.length) return flat(coded);

  const isNumbered = top.filter(({ id }) => id !== null).length * 3 >= top.length;
  const tracesRequirements = numbered.some(
    ({ line, end }) => end > line.number && /^\s+[-*] _.*_$/.test(lines[indexOfLine(lines, end)]?.text ?? ''),
  );
  const headsGroup = (box: Box) =>
    !box.parent && hasTopNumber(box) && (!box.id?.includes('.') || box.children.length > 0);
  // Kiro: a numbered box over numbered boxes is their group.
  if (isNumbered && (tracesRequirements || numbered.some(headsGroup))) {
    const parents = new Set(numbered.filter(({ children }) => children.some(({ id }) => id !== null)));
    const items = numbered.filter((box) => !parents.has(box));
    return { items, parents, hasLargeItems: parents.size > 0 || tracesRequirements };
  }
  const isUnderNumber = ({ section }: Box) => chainOf(section).some(({ text }) => /^\d{1,3}[.)]/.test(text));
  // OpenSpec: every box counts, with a number or not.
  if (isNumbered || top.filter(isUnderNumber).length * 2 > top.length) return flat(boxes);
  // A list made by hand: the boxes under an item are its steps.
  return flat(top.filter((box) => !isCondition(box)));
}

/** Whether the box states a criterion or a question, and so is no work. */
export function isCondition({ subject, section }: Box): boolean {
  const says = (text: string) => CONDITIONS.test(text) || NOT_WORK.test(text);
  // A hand-written list of prerequisites is work like any other.
  const isOne = (text: string) => says(text) && !text.startsWith('pre');
  const byLabel = isOne(subject) && (!subject.startsWith('goal') || subject === section?.name);
  return byLabel || headingsOver(section).some(isOne);
}

function isPlan({ items, hasLargeItems }: Checklist, lines: readonly Line[]): boolean {
  if (hasLargeItems || items.some(isCoded)) return true;
  const title = documentTitle(lines);
  const isProse = (line: Line) => !line.fenced && !line.heading && !isBlank(line);
  let inItems = 0;
  let counted = 0;
  for (const { line, end } of items) {
    inItems += between(lines, Math.max(counted + 1, line.number), end).filter(isProse).length;
    counted = Math.max(counted, end);
  }
  const share = inItems / lines.reduce((count, line) => count + Number(isProse(line)), 0);
  const headings = [...new Set(items.map(({ section }) => section))].flatMap(headingsOver);
  const isUnder = (pattern: RegExp) => headings.some((name) => pattern.test(name));
  if (PLAN_TITLE.test(title)) return share >= SPARSE || isUnder(WORK) || isUnder(MAYBE_WORK);
  // A story may be about a design.
  if (DESIGN_TITLE.test(title) && !/^\W*story \d/i.test(title))
    return share >= (isUnder(WORK) ? SPARSE : DENSE) && !isUnder(/^next steps/);
  return share >= DENSE || isUnder(WORK) || (share >= SPARSE && (isUnder(MAYBE_WORK) || items.every(({ id }) => id)));
}

/** The names of the headings over a box, less the document's title. */
export function headingsOver(section: Section | null): string[] {
  return sectionsOver(section).map(({ name }) => name);
}
