import { checksOf } from './checks.ts';
import { commitMessagesOf } from './commit-message.ts';
import { filesOf } from './files.ts';
import { isListItem, itemText, labelOf } from './inline.ts';
import { labelledItems } from './labelled.ts';
import { isBlank, isRule, type Line, scanLines, textOf } from './lines.ts';
import type { Plan, ReadOptions, Task, Warning } from './model.ts';
import { outlineOf, type TaskSection } from './outline.ts';
import { outwardOf } from './outward.ts';
import { documentsOf, referenceFinder } from './references.ts';
import { passagesOf, stepsOf } from './steps.ts';
import { commandsOf } from './task-commands.ts';
import { taskWarnings } from './warnings.ts';

const ACCEPTANCE_LABEL = /^(?:acceptance(?: criteria)?|success criteria|done when|definition of done)$/;

/** Reads any text as a plan. What looks wrong becomes a warning, never an error. */
export function readPlan(text: string, options: ReadOptions = {}): Plan {
  const { lines, warnings: fenceWarnings } = scanLines(text);
  const { groups, sections, warnings } = outlineOf(lines);
  const uses = new Map<string, number>();
  const tasks = sections.map((section) => {
    const use = (uses.get(section.id) ?? 0) + 1;
    uses.set(section.id, use);
    return readTask(section, use === 1 ? section.id : `${section.id}@${use}`, options, warnings);
  });
  const referencesOf = referenceFinder(tasks);
  for (const [index, task] of tasks.entries()) task.refersTo = referencesOf(task, sections[index]?.lines ?? []);
  const header = lines.slice(0, Math.min(groups[0]?.line ?? Infinity, tasks[0]?.line ?? Infinity) - 1);
  return {
    title: header.find(({ heading }) => heading?.level === 1)?.heading?.text || null,
    goal: goalOf(header),
    header: header.map((line) => line.text).join('\n'),
    closing: textOf(lines.slice(sections.at(-1)?.lines.at(-1)?.number ?? lines.length)),
    format: null,
    topic: null,
    waitsFor: [],
    groups,
    tasks,
    documents: documentsOf(lines, tasks),
    warnings: [...fenceWarnings, ...warnings, ...taskWarnings(tasks, groups, lines)].sort((a, b) => a.line - b.line),
  };
}

function readTask(
  { lines, ...heading }: TaskSection,
  address: string,
  options: ReadOptions,
  warnings: Warning[],
): Task {
  const read = options.shallow ? [] : lines;
  const passages = passagesOf(read);
  const commands = commandsOf(read);
  const messages = commitMessagesOf(commands, read);
  if (messages.length > 1) {
    const message = `Task ${heading.id} gives ${messages.length} commit messages; its one commit takes the first.`;
    warnings.push({ line: heading.line, message });
  }
  return {
    ...heading,
    address,
    hold: null,
    dependsOn: [],
    files: filesOf(lines),
    steps: stepsOf(passages),
    ...checksOf(passages, options),
    outward: outwardOf(commands),
    refersTo: [],
    acceptance: labelledItems(lines, ACCEPTANCE_LABEL).map(itemText),
    commitMessage: messages[0] ?? null,
    text: textOf(lines),
  };
}

/** The paragraph or list after `**Goal:**`, or under a Goal heading. */
function goalOf(header: readonly Line[]): string | null {
  const start = header.findIndex(
    ({ fenced, heading, text }) => !fenced && /^goals?:?$/i.test(heading?.text ?? labelOf(text)?.name ?? ''),
  );
  const opening = header[start];
  if (!opening) return null;
  const first = labelOf(opening.text)?.rest;
  const parts = first ? [first] : [];
  for (const line of header.slice(start + 1)) {
    if (isBlank(line) && parts.length === 0) continue;
    const nextField = labelOf(line.text) !== null && itemText(line.text).startsWith('**');
    if (
      isBlank(line) ||
      isRule(line) ||
      line.fenced ||
      line.heading ||
      (nextField && (first || !isListItem(line.text)))
    )
      break;
    parts.push(line.text.trim());
  }
  return parts.join(' ') || null;
}
