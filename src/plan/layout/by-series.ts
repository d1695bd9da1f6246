import type { Box } from '../checklist/boxes.ts';
import { criteriaPassageOf } from '../checks/validation.ts';
import { MAX_TASK_LINES } from '../limits.ts';
import type { Line } from '../markdown/lines.ts';
import type { ReadOptions } from '../model.ts';
import { passagesOf } from '../task/steps.ts';
import { headingLayout } from './by-headings.ts';
import { areTicked, BOXES_TICKED, inferDone } from './done.ts';
import type { Layout, RawTask } from './raw-task.ts';
import type { Series } from './series.ts';
import { type Stage, UNHEADED } from './stages.ts';

export const READ_THE_REST = 'This is one item of a list. Read the whole plan for how to build it, and build no other.';

/** Makes a task of each stage of the series. Whatever boxes a stage has are its record of progress. */
export function seriesLayout(
  series: Series,
  lines: readonly Line[],
  boxes: readonly Box[],
  options: ReadOptions,
): Layout {
  // "Phase 1 code changes" goes on with phase 1.
  const isSequel = (stage: Stage, before?: Stage) =>
    stage.word !== '' && stage.id === before?.id && stage.parent === before.parent;
  const stages = series.filter((stage, at) => !isSequel(stage, series[at - 1]));
  const hasOwnIds = new Set(stages.map(({ id }) => id)).size === stages.length;
  const starts = new Map<Line, Stage>();
  const standIns = new Map<Line, Line>(series.map(({ line }) => [line, { ...line, heading: null }]));
  // A title such as "Phase 6: Search" is no group of the plan's own phases.
  const title = lines.find(({ heading }) => heading);
  if (title?.heading?.level === 1) standIns.set(title, { ...title, heading: null });
  for (const [index, stage] of stages.entries()) {
    const line = { ...stage.line, heading: { level: stage.level, text: stage.title }, step: null };
    standIns.set(stage.line, line);
    starts.set(line, hasOwnIds ? stage : { ...stage, id: String(index + 1) });
  }
  const layout = headingLayout(
    lines.map((line) => standIns.get(line) ?? line),
    starts,
    boxes,
    true,
  );
  const all = layout.rawTasks.map((task, index) => asStage(task, stages[index] ?? series[0]));
  const isKept = ({ optional }: RawTask) => !optional || options.optional !== false;
  return {
    ...layout,
    isInferred: true,
    isSeries: true,
    rawTasks: all.filter(isKept),
    isChecklist: all.some(({ boxes }) => boxes.length > 0),
    optionalLeftOut: all.filter((task) => !isKept(task) && !task.done).length,
  };
}

function asStage(task: RawTask, { line, level, optional }: Stage): RawTask {
  const boxes = task.boxes.filter(({ subject }) => !/^pre-?(?:requisite|condition)/.test(subject));
  const lines = task.lines.slice(0, MAX_TASK_LINES);
  // An item's first line is part of its work, which a heading is not.
  const isItem = level === UNHEADED;
  const stage: RawTask = {
    ...task,
    optional,
    boxes,
    text: isItem ? `## ${task.id}. ${task.title}\n\n${task.text}\n\n${READ_THE_REST}` : task.text,
    passages: () => [...passagesOf(isItem ? [line, line, ...lines.slice(1)] : lines), criteriaPassageOf(lines)],
  };
  if (areTicked(boxes)) inferDone(stage, BOXES_TICKED);
  return stage;
}
