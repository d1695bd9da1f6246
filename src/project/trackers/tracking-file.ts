import { isAbsolute, join, posix } from 'node:path';
import { placeWithin } from '../../system/within.ts';
import { oneLine } from '../../text/printable.ts';
import { FrontMatter } from './editing/front-matter.ts';
import { editTextFile } from './editing/text-file.ts';

const FOLDER = 'docs/workflow/implementation';

export type GateMode = 'gated' | 'auto';

interface Progress {
  topic: string;
  title: string | null;
  /** The plan's path from the repository's root. */
  planName: string;
  format: string | null;
  /** This is used only when the file has no gate mode of its own. */
  gateMode: GateMode;
  /** The person chose `auto`, which overrules the file. */
  forceAuto: boolean;
  currentPhase: string | null;
  currentTask: string | null;
  /** These phases and tasks are added to those that the file lists. */
  completedPhases: readonly string[];
  completedTasks: readonly string[];
  isComplete: boolean;
  today: string;
}

/** The tracking file's path from the repository's root. */
export function trackingPath(topic: string): string {
  const name = topic.replace(/[/\\\p{Cc}]+/gu, '-').replace(/^[.\s-]+/, '');
  return `${FOLDER}/${name || 'plan'}.md`;
}

/** A value that is neither mode is an error, since a guess could let tasks through that the person meant to see. */
export function gateModeIn(text: string, name = 'The tracking file'): GateMode | null {
  const { fields } = new FrontMatter(name, text);
  const mode = fields.text('task_gate_mode')?.toLowerCase() ?? null;
  if (mode === null || mode === 'gated' || mode === 'auto') return mode;
  const offset = fields.find('task_gate_mode')?.key.range[0] ?? 0;
  throw fields.problem(offset, `task_gate_mode is "${mode}", but must be gated or auto.`);
}

/** `text` is null when there is no file yet. */
export function updateTracking(text: string | null, progress: Progress): string {
  const { topic, planName, isComplete, today } = progress;
  const blank = `---\n---\n\n# Implementation: ${oneLine(progress.title ?? topic)}\n`;
  const file = new FrontMatter(trackingPath(topic), text?.trim() ? text : blank);
  // A path on the person's machine means nothing in a commit.
  const plan = isAbsolute(planName) ? posix.basename(planName) : posix.relative(`/${FOLDER}`, `/${planName}`);
  return file
    .fill('topic', topic)
    .fill('plan', plan)
    .fill('format', progress.format)
    .set('status', isComplete ? 'completed' : 'in-progress')
    .set('task_gate_mode', progress.forceAuto ? 'auto' : (file.fields.text('task_gate_mode') ?? progress.gateMode))
    .set('current_phase', progress.currentPhase)
    .set('current_task', progress.currentTask)
    .add('completed_phases', progress.completedPhases)
    .add('completed_tasks', progress.completedTasks)
    .fill('started', today)
    .set('updated', today)
    .set('completed', isComplete ? (file.fields.text('completed') ?? today) : null).text;
}

/** Returns the file's path in the worktree. */
export function writeTracking(worktree: string, progress: Progress): string {
  const name = placeWithin(worktree, trackingPath(progress.topic));
  editTextFile(join(worktree, name), name, (text) => updateTracking(text, progress));
  return name;
}
