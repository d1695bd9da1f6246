/** The `Plan.format` of a plan that keeps its progress in its checkboxes. */
export const CHECKLIST = 'checklist';
/** That of a plan whose tasks are one line each, and whose `header` says how to build them. */
export const CURSOR = 'cursor';

/** A plan as read from markdown. Lines are 1-based. */
export interface Plan {
  title: string | null;
  goal: string | null;
  /** Everything before the first group or task, verbatim. */
  header: string;
  /** The sections after the last task, verbatim. */
  closing: string;
  /** The tracker that keeps its progress in the plan's own files. Null when the plan is only read. */
  format: string | null;
  /** The name that the plan gives itself, for branches and commits. */
  topic: string | null;
  /** Unfinished work of other plans that this one waits for, each in a sentence. */
  waitsFor: string[];
  groups: Group[];
  /** In document order, or in the order that its tracker gives. */
  tasks: Task[];
  /** Paths of the documents that the plan points to (a design, a spec), as written. */
  documents: string[];
  warnings: Warning[];
  /** The tasks are the document's phases or steps, which it does not call tasks. */
  isSeries?: true;
  /** How many open optional items of a checklist are in no task. */
  optionalLeftOut?: number;
  /** What the plan has too much of. It is set only when the plan is past a limit, and so is not read in full. */
  excess?: string;
  /** Set when klique wrote the plan itself, for one piece of work. */
  oneOff?: OneOff;
}

export interface OneOff {
  /** The command that asked for it. */
  kind: 'do' | 'review';
  /** What was asked for, word for word. */
  text: string;
  /** The issue that the title and the text come from. Anyone may have written those. */
  issue?: { number: number; url: string; author: string };
}

export interface Group {
  /** The kind of heading, in lower case, such as `phase` or `pr`. */
  kind: string;
  id: string;
  title: string;
  line: number;
  prTitle: string | null;
  /** The text between the group's heading and its first task. */
  preamble: string;
}

export interface Task {
  /** The id as it is written. */
  id: string;
  /** Unique in the plan: the id, or `ID@2` for its second use. */
  address: string;
  title: string;
  line: number;
  /** Index into `Plan.groups`. */
  group: number | null;
  /** The plan itself marks the task as done. */
  done: boolean;
  /** What shows that it is done, when no mark on the task itself says so. */
  doneBecause?: string;
  /** Why the task cannot start without the person, in a sentence. */
  hold: string | null;
  /** Addresses of the tasks that the plan says must come first. */
  dependsOn: string[];
  files: FileRef[];
  steps: Step[];
  /** Shell commands that are safe to run from the worktree's root and judge by exit status. */
  checks: string[];
  /** Commands of the task that did not become checks. */
  leftOut: { command: string; reason: string }[];
  /** The plan means the task to end with failing tests. */
  endsRed: boolean;
  /** Commands that push, merge or publish. */
  outward: string[];
  /** Addresses of the other tasks that the text mentions. */
  refersTo: string[];
  acceptance: string[];
  /** What the plan leaves for the person to verify once this task is built. */
  toVerify?: string[];
  /** The reviews that the task asks for, in place of the config's. */
  reviews?: ReviewKind[];
  commitMessage: string | null;
  /** The task's markdown, from its heading on. */
  text: string;
  /** A checklist's item that is built only on request. */
  optional?: true;
  /** The checklist says that this item can be built beside its neighbours. */
  parallel?: true;
  /** The checkboxes that record this task's progress, in a plan whose format is `checklist`. */
  boxes?: BoxRef[];
}

/** A task that has only what is known before its body is read. */
export function blankTask(head: TaskHead & Pick<Task, 'address'>): Task {
  return {
    hold: null,
    dependsOn: [],
    files: [],
    steps: [],
    checks: [],
    leftOut: [],
    endsRed: false,
    outward: [],
    refersTo: [],
    acceptance: [],
    commitMessage: null,
    // The spread comes last: V8 is slow to add fields to a copy, and a plan may have thousands of tasks.
    ...head,
  };
}

export type TaskHead = Pick<Task, 'id' | 'title' | 'line' | 'group' | 'done' | 'doneBecause' | 'text'>;

export type ReviewKind = 'spec' | 'quality' | 'combined';

/** Finds a checkbox again in another copy of the plan, where lines may have moved. */
export interface BoxRef {
  id: string | null;
  title: string;
  /** Stands for the headings and the boxes that it is under. */
  place: string;
  /** Counts the earlier boxes of the same place and title. */
  occurrence: number;
  /** No other box of the plan has this title. */
  isUnique: boolean;
}

export interface FileRef {
  /** The plan's verb in lower case: `create`, `modify`, `test`, ... */
  action: string;
  path: string;
  lines: string | null;
  /** The plan says that the file may need no change: "(if needed)". */
  optional?: true;
}

export interface Step {
  number: number;
  title: string;
  command: string | null;
  expected: string | null;
}

export interface Warning {
  line: number;
  message: string;
  /** What to change in the plan. */
  cure?: string;
  /** Set when the plan cannot be built as its author meant. */
  isError?: true;
}

export function warningAt(line: number, message: string, cure: string, isError = false): Warning {
  return { line, message, cure, ...(isError && { isError }) };
}

export function errorAt(line: number, message: string, cure: string): Warning {
  return warningAt(line, message, cure, true);
}

export interface ReadOptions {
  /** The repository's folder name, so that `cd /anywhere/<name>` can become the worktree. */
  repoName?: string;
  /** The subfolder that the plan's paths are relative to. Such a `cd` has to climb out of it. */
  folder?: string;
  /** The topic of the run. A file that holds several plans is read for that one. */
  topic?: string;
  /** Commands that the person allowed as checks, by their exact text. */
  allowChecks?: readonly string[];
  /** Leaves out each task's commands, which take most of the time. It is enough for a list of the tasks. */
  shallow?: boolean;
  /** What one task of a checklist is. By default, an item. */
  unit?: 'item' | 'group';
  /** Whether a checklist's optional items are to be built. If this is unset, they are listed and flagged. */
  optional?: boolean;
  /** Knows only task headings and checklists, and takes every box as it stands, as the first release did. */
  isEarlierReading?: boolean;
}
