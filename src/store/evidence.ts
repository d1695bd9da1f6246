import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readStored, writeAtomic } from '../system/files.ts';
import { type ActiveTask, type Evidence, evidenceSchema, type Run, type Task } from '../workflow/state.ts';
import type { Home } from './home.ts';

const NONE: Evidence = { checks: [], reviews: [], rounds: [], snapshot: null };

/** The state drops a task's work when it is committed, to stay small. Its folder keeps the evidence. */
export function keepEvidence(home: Home, run: Run, { key, work }: ActiveTask): void {
  // An approval from before a fix round was of other files.
  const reviews = work.reviews.filter(({ by, approved }) => !approved || work.passed.includes(by));
  writeEvidence(home.run(run.id, key), evidenceSchema.parse({ ...work, reviews }));
}

export function writeEvidence(taskFolder: string, evidence: Evidence): void {
  mkdirSync(taskFolder, { recursive: true, mode: 0o700 });
  writeAtomic(join(taskFolder, 'evidence.json'), JSON.stringify(evidence));
}

export function evidenceOf(home: Home, run: Run, task: Task): Evidence {
  if (run.review?.verdict) return { ...NONE, checks: run.review.verdict.checks, reviews: run.review.verdict.reviews };
  return task.work ?? (task.commit ? keptEvidence(home, run, task) : NONE);
}

export function keptEvidence(home: Home, run: Run, { key }: Task): Evidence {
  return readStored(home.run(run.id, key, 'evidence.json'), evidenceSchema) ?? NONE;
}
