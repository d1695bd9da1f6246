import type { Box } from '../checklist/boxes.ts';
import type { Line } from '../markdown/lines.ts';
import type { Group, TaskHead, Warning } from '../model.ts';
import type { Passage } from '../task/steps.ts';

/** Where a plan's tasks are, whichever way it is written. What is inside a task is read later. */
export interface Layout {
  rawTasks: RawTask[];
  groups: Group[];
  /** The first and the last line that belong to a group or a task. */
  span: [number, number];
  /** The plan keeps its progress in its checkboxes. */
  isChecklist: boolean;
  /** The tasks have neither task headings nor ids, so another part of the document may have been meant. */
  isInferred?: boolean;
  isSeries?: true;
  optionalLeftOut: number;
  warnings: Warning[];
}

export interface RawTask extends TaskHead {
  optional: boolean;
  lines: Line[];
  /** The steps are read on demand, since a list of the tasks does not need them. */
  passages: () => Passage[];
  boxes: Box[];
  /** The ids by which other tasks may name this one. A checklist's group has the ids of all its items. */
  parts: { id: string; lines: Line[] }[];
  /** A checklist's task that only writes tests, which are to fail. */
  isRed: boolean;
}
