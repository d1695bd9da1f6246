import { ownRoleOf, roleOver } from '../captions.ts';
import { givesOrder } from '../checklist/roles.ts';
import { restates } from '../keywords.ts';
import { firstFrom, type Line } from '../markdown/lines.ts';
import type { Section } from '../markdown/sections.ts';
import { fileSeries } from './file-series.ts';
import { type Genre, genreOf } from './genre.ts';
import { findStages, isSure, type Stage, UNHEADED } from './stages.ts';

/** Stages that are written alike and numbered on, such as Phase 1 to Phase 4. */
export type Series = [Stage, ...Stage[]];

/** A list under one of these often tells what the program will do, and not what to build. */
const MAY_DESCRIBE = /approach|solution|fix$|files|^implementation (?!steps|plan|order|sequence|tasks)/;

/** The series that holds the document's work. Null when there is none, as in a design. */
export function findSeries(lines: readonly Line[], sections: ReadonlyMap<Line, Section>): Series | null {
  const all = findStages(lines, sections);
  const stages = all.filter(({ parent }) => roleOver(parent)?.role !== 'background');
  const genre = genreOf([...sections.values()]);
  const chapters = [...sections.values()].filter(({ level }) => level === 2);
  const isWork = (series: Series) => holdsWork(series, genre) || (genre === 'plan' && isMiddle(series, chapters));
  const sure = heaviest(seriesOf(stages).filter(isWork));
  if (sure || genre === 'other' || genre === 'prd') return sure;
  const lastResorts = genre === 'plan' ? seriesOf(all.filter(isLastResort)).filter(({ length }) => length > 1) : [];
  return heaviest(lastResorts) ?? fileSeries([...sections.values()], lines.at(-1)?.number ?? 0);
}

/** In a plan with no other work: the headings under "Next steps", or 1.1 and 1.2 under a chapter in any language. */
function isLastResort({ level, id, parent }: Stage): boolean {
  if (level === UNHEADED || !parent) return false;
  const over = roleOver(parent);
  if (over) return over.section.name.startsWith('next steps');
  const chapter = /^\p{L}+ (\d+)\b/u.exec(parent.name)?.[1];
  return chapter !== undefined && id.startsWith(`${chapter}.`);
}

export function areOrders(series: Series): boolean {
  return series.filter(({ title }) => givesOrder(title)).length * 2 >= series.length;
}

function heaviest(all: readonly Series[]): Series | null {
  let best: { series: Series; weight: number } | null = null;
  for (const series of outermost(all)) {
    const weight = weightOf(series);
    if (!best || weight > best.weight) best = { series, weight };
  }
  return best?.series ?? null;
}

function seriesOf(stages: readonly Stage[]): Series[] {
  const all: Series[] = [];
  const open = new Map<string, { series: Series; ids: Set<string> }>();
  for (const stage of stages) {
    const shape = `${stage.level} ${stage.word}`;
    const run = open.get(shape);
    if (run && goesOn(run.series, stage, run.ids.has(stage.id))) {
      run.series.push(stage);
      run.ids.add(stage.id);
    } else {
      const series: Series = [stage];
      open.set(shape, { series, ids: new Set([stage.id]) });
      all.push(series);
    }
  }
  return all;
}

/** Numbers start again for the next part of the work, unless phases only tell the same work twice. */
function goesOn(series: Series, stage: Stage, isRepeat: boolean): boolean {
  const [first] = series;
  const before = series.at(-1) ?? first;
  const [one, other] = [before, stage].map(({ parent }) => roleOver(parent)?.section);
  if (stage.word !== '') {
    const isNew = stage.word === 'step' || (stage.level < UNHEADED && !restates([first.title])(stage.title));
    const isNextPart = isNew && before.parent !== stage.parent && (one === other || isAlike(one, other));
    return (
      !isRepeat ||
      isNextPart ||
      (before.parent === stage.parent && (before.id === stage.id || before.parent !== first.parent))
    );
  }
  if (one === other) return one !== undefined || !isRepeat;
  return one !== undefined && other !== undefined && (!isRepeat || isAlike(one, other));
}

/** As "Backend changes" and "Frontend changes" are. */
function isAlike(one: Section | undefined, other: Section | undefined): boolean {
  return one?.name.split(' ').at(-1) === other?.name.split(' ').at(-1);
}

/** The less its own word says, the more the document has to: by its title, a heading over the series, or orders. */
function holdsWork(series: Series, genre: Genre): boolean {
  const [first] = series;
  if (genre === 'prd') return /^us$|story$/.test(first.word);
  if (first.word === 'us' && first.level < UNHEADED) return genre !== 'other';
  const over = roleOver(first.parent)?.section;
  const isPlan = genre === 'plan';
  if (genre === 'other' || (genre === 'doubtful' && !over)) return false;
  if (series.length === 1)
    return isPlan && isSure(first) && first.id === '1' && first.level > 1 && first.level < UNHEADED;
  const isOrders = areOrders(series);
  const isTopmost = (first.parent?.level ?? 1) === 1 || first.parent?.name === 'phases';
  if (first.word !== '')
    return over !== undefined || isPlan || (isSure(first) && first.level < UNHEADED && (isOrders || isTopmost));
  if (first.level < UNHEADED) return over !== undefined || (isOrders && (isPlan || !isTopmost));
  if (!over) return isOrders && isPlan && isTopmost;
  return (
    isOrders ||
    (over === first.parent &&
      !MAY_DESCRIBE.test(over.name) &&
      (isPlan || /steps|plan|tasks|order|sequence/.test(over.name)))
  );
}

/** Whether the numbered chapters stand among others, as between "Context" and "Verification". Some number them all. */
function isMiddle(series: Series, chapters: readonly Section[]): boolean {
  const [{ id, level, line }] = series;
  if (series.length < 2 || level !== 2 || !/^[01A]$/i.test(id) || chapters[0]?.line === line) return false;
  const roles = series
    .map(({ line }) => chapters[firstFrom(chapters, line.number, (it) => it.line.number)])
    .map((it) => it && ownRoleOf(it));
  return roles[0] !== 'background' && roles.filter((role) => role === 'background').length * 3 <= series.length;
}

/** The stages inside another's are its steps, unless that one is a mere chapter that holds all the phases. */
function outermost(all: readonly Series[]): Series[] {
  const isFirm = (series: Series) => series.length > 1 && isSure(series[0]) && series[0].level < UNHEADED;
  const firm = all
    .filter(isFirm)
    .flat()
    .sort((a, b) => a.line.number - b.line.number);
  const holdsFirm = ({ line, end }: Stage) =>
    (firm[firstFrom(firm, line.number + 1, (it) => it.line.number)]?.line.number ?? Infinity) <= end;
  const kept = all.filter((series) => isFirm(series) || series.filter(holdsFirm).length !== 1);
  const inner = new Set<Stage>();
  let reach = 0;
  for (const stage of kept.flat().sort((a, b) => a.line.number - b.line.number)) {
    if (stage.line.number <= reach) inner.add(stage);
    else if (stage.level < UNHEADED || stage.word !== '') reach = stage.end;
  }
  return kept.filter((series) => !series.every((stage) => inner.has(stage)));
}

/** The longest series is the work, and the others sum it up. A heading or a word that says so counts for more. */
function weightOf(series: Series): number {
  const [first] = series;
  const size = series.reduce((sum, { line, end }) => sum + end - line.number + 1, 0);
  const isAnnounced = first.parent !== null && ownRoleOf(first.parent) === 'work';
  return size * (isAnnounced ? 2 : 1) * (isSure(first) ? 4 : 1) * (first.level < UNHEADED ? 4 : 1);
}
