import { CODE } from '../layout/headings.ts';
import type { RawTask } from '../layout/raw-task.ts';
import type { Line } from '../markdown/lines.ts';
import { errorAt, type Task, type Warning, warningAt } from '../model.ts';
import { mentionsIn, TaskIndex } from '../references.ts';
import * as words from '../vocabulary.ts';
import { cyclesOf } from './cycles.ts';

const NAME = `(?:${words.TASK}s? ?#?)`;
const ONE = `(?:${CODE}|[A-Z]?\\d{1,5}(?:\\.[A-Z\\d]{1,3}){0,3}[a-z]?)(?![A-Za-z0-9])`;
const RANGE = `${ONE}(?: ?[–-] ?${ONE}| (?:to|through) ${ONE})?`;
/** A bare number counts only where no noun follows: "requires 2 workers" names no task. */
const ENTRY = `(?:${NAME}${RANGE}|(?=${CODE})${RANGE}|${RANGE}(?= ?(?:$|[,;)）_*、，]|\\.(?!\\d)| and )))`;
const LIST = `${ENTRY}(?:(?: ?\\([^()]{0,80}\\))?(?:,? (?:and|&|\\+) |[,，、/] ?)(?:${NAME}?${RANGE})){0,30}`;
/** A dependency of the task itself. The words must open a line, a sentence or a bracket. */
const STATED = new RegExp(
  `(?:^[\\s>*_-]{0,12}|[(（[;；|—] ?[*_]{0,2}|\\. [*_]{0,2}|\\bthis task )(?:${words.DEPENDS}|(?<=[(（])after)[*_]{0,2} ?[:：]?[*_]{0,2} ?(${LIST})`,
  'gi',
);
/** "T035 depends on T034", in a section on the order of the work. */
const STATED_ELSEWHERE = new RegExp(
  `^[\\s>*-]{0,12}(?:${NAME}|(?=${CODE}))(${ONE})\\*{0,2} (?:depends on|is blocked by|依赖) (${LIST})`,
  'i',
);
const HINT = new RegExp(`${words.DEPENDS}|[(（]after`, 'i');
const NAMES = new RegExp(`${NAME}| ?\\([^()]*\\)`, 'gi');

/** Fills in which tasks each one mentions, and which the plan says must come before it. */
export function linkTasks(
  tasks: Task[],
  rawTasks: readonly RawTask[],
  lines: readonly Line[],
  warnings: Warning[],
): void {
  const parts = tasks.flatMap((task, at) =>
    (rawTasks[at]?.parts ?? []).map(({ id, lines }) => ({
      id,
      lines,
      line: lines[0]?.number ?? 0,
      group: task.group,
      task,
    })),
  );
  const index = new TaskIndex(parts);
  const needs = new Map(tasks.map((task) => [task, new Set<string>()]));
  const depend = (part: (typeof parts)[number], lists: string[], line: number) => {
    for (const id of index.idsIn(lists.map((list) => list.replace(NAMES, '').replace(/[，、]| \+ /g, ',')))) {
      const other = index.find(id, part);
      if (other && (other.task !== part.task || id === part.id)) needs.get(part.task)?.add(other.task.address);
      else if (!other && !isGroupOf(id, part.id)) {
        const cure = 'Correct the id, or remove the dependency.';
        warnings.push({ line, message: `Task ${part.id} depends on ${id}, which is no task to be built here.`, cure });
      }
    }
  };
  const mentions = new Map(tasks.map((task) => [task, new Set<string>()]));
  for (const part of parts) {
    for (const id of index.idsIn(mentionsIn(part.lines))) {
      const other = id === part.id ? undefined : index.find(id, part)?.task;
      if (other && other !== part.task) mentions.get(part.task)?.add(other.address);
    }
    for (const { text, number } of part.lines.filter(mayState).slice(0, 20)) {
      const lists = Array.from(text.matchAll(STATED), (match) => match[1] ?? '');
      depend(part, lists, number);
    }
  }
  for (const { text, number } of lines.filter(mayState).slice(0, 10_000)) {
    const [, id = '', list = ''] = STATED_ELSEWHERE.exec(text) ?? [];
    const part = index.find(id, { line: number, group: null });
    if (part) depend(part, [list], number);
  }
  for (const task of tasks) {
    task.dependsOn = [...(needs.get(task) ?? [])];
    task.refersTo = [...(mentions.get(task) ?? [])];
  }
}

/** Warns of cycles, and of tasks that wait for a later one. */
export function orderWarnings(tasks: readonly Task[]): Warning[] {
  const byAddress = new Map(tasks.map((task) => [task.address, task]));
  const cycles = cyclesOf(tasks, (task) => task.dependsOn.flatMap((address) => byAddress.get(address) ?? []));
  const inCycle = new Set(cycles.flat());
  return [
    ...cycles.map((cycle) => {
      const chain = [...cycle.slice(0, 20), ...cycle.slice(0, 1)].map(({ address }) => address).join(' → ');
      const cure = 'Remove one of the dependencies, or join the tasks into one.';
      return errorAt(cycle[0]?.line ?? 1, `These tasks depend on each other: ${chain}.`, cure);
    }),
    ...tasks.flatMap((task): Warning[] => {
      const later = task.dependsOn.find((address) => (byAddress.get(address)?.line ?? 0) > task.line);
      if (!later || inCycle.has(task) || task.done) return [];
      const cure = `Move it below task ${later}, since tasks are built in the order of the file.`;
      return [warningAt(task.line, `Task ${task.address} depends on task ${later}, which comes after it.`, cure)];
    }),
  ];
}

function mayState({ fenced, text }: Line): boolean {
  return !fenced && text.length > 4 && HINT.test(text);
}

function isGroupOf(id: string, own: string): boolean {
  return own.includes('.') && !id.includes('.');
}
