import { clip } from '../../text/words.ts';
import { OPTIONAL_SECTION } from '../checklist/items.ts';
import { isListItem, itemText } from '../markdown/inline.ts';
import type { Line } from '../markdown/lines.ts';
import type { Section } from '../markdown/sections.ts';
import * as words from '../vocabulary.ts';
import { asTask, REMARK, SEPARATOR, type TaskHeading, undecorated } from './headings.ts';

/** A numbered piece of a document: a Phase, Step or Milestone, a story, or just "2.". It may be a task. */
export interface Stage extends TaskHeading {
  line: Line;
  /** The number of its last line. */
  end: number;
  /** The word before its number, in lower case. It is empty for a bare number. */
  word: string;
  /** The level of its heading. It is `UNHEADED` for a paragraph or an item. */
  level: number;
  /** The section that it stands in. */
  parent: Section | null;
  /** It is put off, so it is built only on request. */
  optional: boolean;
}

/** Any heading ends a stage of this level. */
export const UNHEADED = 7;

const SURE_WORD = `${words.PHASE}|${words.STEP}|milestone|stage|etapa?|(?:user )?story|us|slice|里程碑`;
const OTHER_WORD =
  'part|fix|change|issue|feature|commit|session|sprint|wave|chunk|batch|week|day|track|workstream|unit|item|bug|file|priority';
const SURE = new RegExp(`^(?:${SURE_WORD}|m)$`);
const NUMBER = '\\d{1,5}(?:\\.\\d{1,3}){0,3}[a-z]?(?![a-z\\d])';
const FORMS = [
  new RegExp(
    `^(?:\\d{1,2}(?:\\.\\d{1,2})?\\.? )?(${SURE_WORD}|${OTHER_WORD})[ -]?#?(${NUMBER}|[一二三四五六七八九十]{1,3})`,
    'i',
  ),
  new RegExp(
    `^(${SURE_WORD}|${OTHER_WORD}) ([a-z]\\d{0,2}|[ivx]{2,4}|one|two|three|four|five|six)(?= ?[:：—–(-]|\\. )`,
    'i',
  ),
  new RegExp(`^([mp])(${NUMBER})`, 'i'),
  new RegExp(`^()(${NUMBER}(?=[.):：、．]| [—–-] |(?<=\\.\\d+) )|[a-z]\\d?(?=[.)] ))`, 'i'),
];
const NUMBER_FIRST = /^第? ?(\d{1,3}|[一二三四五六七八九十]{1,3}) ?(阶段|階段|步|단계)/;
const PUT_OFF =
  /[([](?:future|deferred|later|post-mvp|out of scope|not in scope)\b|[—–-] (?:future|deferred)$|^(?:future|deferred)(?:\W*$| ?[:—–(/&-]| (?:work|features|ideas|items|tasks|phases?|considerations|to|until)\b)/i;
const STATUS = / ?(?:[—–-] )?(?:[✅✓✔☑]\uFE0F? ?(?:\W{0,2}(?:done|completed?)\b.*)?|\[checkpoint:.*\])$/i;

/** Whether the word itself says that this is a stage of work, as "Phase" does and "Part" does not. */
export function isSure({ word }: Pick<Stage, 'word'>): boolean {
  return SURE.test(word) || word === '步';
}

/** Every numbered heading, and every numbered paragraph or item at the margin. */
export function findStages(lines: readonly Line[], sections: ReadonlyMap<Line, Section>): Stage[] {
  const stages: Stage[] = [];
  const last = lines.at(-1)?.number ?? 0;
  const unended = new Map<string, Stage>();
  let parent: Section | null = null;
  let isInStage = false;
  for (const line of lines) {
    if (line.fenced || line.text.length < 3 || (!line.heading && /^\s|^(?:[-*+]|\d+[.)]) +\[.?\]/.test(line.text)))
      continue;
    const section = line.heading ? sections.get(line) : undefined;
    if (section) {
      parent = section;
      unended.clear();
    }
    // The items of a phase are its steps, and most of a long plan's numbered lines.
    const head: StageHead | null = section ? stageHeadOf(section.text) : isInStage ? null : unheadedOf(line.text);
    if (section) isInStage = head !== null && isSure(head) && section.level > 1;
    if (!head) continue;
    const end = Math.min(parent?.end ?? last, last);
    const stage = { line, end, level: section?.level ?? UNHEADED, parent: section ? section.parent : parent, ...head };
    stages.push(stage);
    if (section) continue;
    const before = unended.get(stage.word);
    if (before) before.end = line.number - 1;
    unended.set(stage.word, stage);
  }
  return stages;
}

type StageHead = Pick<Stage, keyof TaskHeading | 'word' | 'optional'>;

/** `isProse` asks for a colon or a dash after the number, since "Step 2 needs a key" only mentions a step. */
export function stageHeadOf(text: string, isProse = false): StageHead | null {
  const plain = undecorated(text.slice(0, 400));
  const turned = NUMBER_FIRST.exec(plain);
  let match: readonly (string | undefined)[] | null = turned && [turned[0], turned[2], turned[1]];
  for (const form of FORMS) match ??= form.exec(plain);
  if (!match) return null;
  const [whole = '', written = '', number = ''] = match;
  const after = plain.slice(whole.length).trimStart();
  const rest = after.replace(REMARK, '').trimStart();
  const separator = SEPARATOR.exec(rest)?.[0];
  // "Phase 1 & 2" and "Step 3's output" speak of stages.
  if (!separator && (isProse || /^(?:[&+/,'’]|and \d)/.test(after))) return null;
  const word = written.toLowerCase();
  const id = /^(?:us|m|p)$/.test(word)
    ? whole
        .replace(/^[\d. ]+/, '')
        .replace(' ', '-')
        .toUpperCase()
    : number;
  const said = separator ? rest.slice(separator.length).trim() : after;
  const task = asTask({ kind: word, id, title: said }, text);
  // "Deferred loading" is a feature.
  const optional =
    PUT_OFF.test(after) ||
    PUT_OFF.test(said) ||
    (!/^deferred/i.test(said) && OPTIONAL_SECTION.test(said.toLowerCase()));
  return task && { id, title: said.replace(STATUS, '') || whole, done: task.done, word, optional };
}

/** The title of a paragraph or an item is its opening in bold, else its first sentence. */
function unheadedOf(text: string): StageHead | null {
  const opening =
    /^[-*+] /.test(text) || (isListItem(text) && stageHeadOf(itemText(text), true)) ? itemText(text) : text;
  const head = stageHeadOf(opening, true);
  if (!head || (head.word === '' && !/^\W{0,4}\d/.test(text))) return null;
  const bold = /^\*\*([^*]{4,})\*\*/.exec(opening)?.[1] ?? '';
  const lead = stageHeadOf(bold, true)?.title ?? /^\*\*([^*]{4,})\*\*/.exec(head.title)?.[1];
  const hasLead = lead && head.title.includes(lead);
  const title = hasLead ? lead : (/^.{20,}?[^.\s]{3}\.(?= \p{Lu})/u.exec(head.title)?.[0] ?? head.title);
  return { ...head, title: clip(title.replace(/[:：]$/, ''), 200) };
}
