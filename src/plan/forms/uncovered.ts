import { clip, someOf } from '../../text/words.ts';
import type { Line } from '../markdown/lines.ts';
import { type Warning, warningAt } from '../model.ts';
import type { TaskRecord } from './records.ts';

const WORK_HEADING = /^[^\p{L}]{0,8}((?:phase|step|milestone|stage|task) ?\d+[a-z]?(?:\.\d+)?)\b[\s:.—–-]*(.*)/iu;
const COMMON = new Set(['the', 'and', 'for', 'with', 'from', 'add', 'new', 'crea', 'upda', 'impl', 'phas', 'step']);
const MAX_SECTIONS = 200;

/** Warns of the numbered phases and steps of a text about which no record speaks. */
export function uncoveredWarnings(lines: readonly Line[], records: readonly TaskRecord[]): Warning[] {
  const said = records.map(({ id, title }) => stemsOf(`${id} ${title}`));
  const named = new Set(
    records.flatMap(({ id, title }) =>
      Array.from(`${id} ${title}`.matchAll(/\b\p{L}{4,9}[ _-]?\d+/gu), ([name]) => keyOf(name)),
    ),
  );
  const starts = lines.flatMap(({ heading }, at) => (heading && WORK_HEADING.test(heading.text) ? at : []));
  const uncovered = starts.slice(0, MAX_SECTIONS).flatMap((start) => {
    const [first, ...rest] = lines.slice(start);
    const [, label = '', name = ''] = WORK_HEADING.exec(first?.heading?.text ?? '') ?? [];
    const end = rest.findIndex(({ heading }) => heading && heading.level <= (first?.heading?.level ?? 0));
    const section = end < 0 ? rest : rest.slice(0, end);
    const inName = stemsOf(name);
    const inText = stemsOf(section.flatMap(({ fenced, text }) => (fenced ? [] : text)).join(' '));
    const covers = (stems: Set<string>) =>
      [...stems].some((stem) => inName.has(stem)) ||
      [...stems].filter((stem) => inText.has(stem)).length * 2 > stems.size;
    return first && !named.has(keyOf(label)) && !said.some(covers) ? first : [];
  });
  const names = uncovered.map(({ heading }) => `"${clip(heading?.text ?? '', 60)}"`);
  const message = `Only the todos are built, and none seems to cover ${someOf(names, 5)}.`;
  return uncovered[0] ? [warningAt(uncovered[0].number, message, 'Add a todo for each part that is to be built.')] : [];
}

function keyOf(name: string): string {
  return name.toLowerCase().replace(/[ _-]/g, '');
}

/** Four letters make "test" and "testing" one word. Chinese and Japanese have no spaces, and go by pairs of characters. */
function stemsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{sc=Han}\p{sc=Katakana}]{2}|(?:(?!\p{sc=Han})\p{L}){3,}/gu) ?? [];
  return new Set(words.map((word) => word.slice(0, 4)).filter((stem) => !COMMON.has(stem)));
}
