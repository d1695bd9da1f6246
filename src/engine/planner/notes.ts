import { resolve } from 'node:path';
import { messageOf } from '../../errors.ts';
import { editTextFile } from '../../project/trackers/editing/text-file.ts';
import { withLf, withLineEndsOf } from '../../text/line-ends.ts';
import { printable } from '../../text/printable.ts';
import { bullets, paragraphs } from '../../text/words.ts';
import type { PlannerContext } from './context.ts';

/**
 * Adds what the planner asked and assumed to a file beside the plan, and gives its path. It is no markdown file, which
 * could be taken for a plan or a task. A revision with only a summary starts no such file.
 */
export function saveNotes(planner: PlannerContext, plan: string): string | null {
  const { repo, idea, source, revision } = planner.order;
  const { summaries, assumptions, answers } = planner.progress;
  const name = `${plan.replace(/\.(?:md|markdown)$/i, '')}.notes.txt`;
  const asked = answers.map(
    ({ question, answer }) => `Asked:\n${question}\nAnswered: ${answer ?? '(left to the planner)'}`,
  );
  const details = paragraphs(...asked, assumptions.length > 0 && `Assumed:\n${bullets(assumptions)}`);
  if (!details && summaries.length === 0) return null;
  const request = [idea, !revision && source && `(from ${source.name})`].filter(Boolean).join(' ');
  const entry = printable(`${paragraphs(`${revision ? 'Revised' : 'Planned'}: ${request}`, ...summaries, details)}\n`);
  let isSaved = false;
  try {
    editTextFile(resolve(repo, name), name, (text) => {
      isSaved = text !== null || !revision || details !== '';
      if (!isSaved || withLf(text ?? '').endsWith(entry)) return null;
      return text ? text + withLineEndsOf(text, `\n${entry}`) : entry;
    });
  } catch (error) {
    // The plan is in its place by now, and the notes are printed with it.
    planner.save({}, `The planner's notes could not be saved: ${messageOf(error)}`);
    return null;
  }
  return isSaved ? name : null;
}
