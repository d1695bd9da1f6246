import type { Failure } from '../agents/adapter.ts';
import { clip, lastLines } from '../text/words.ts';
import type { AgentStatus } from '../workflow/events.ts';

// What is said of an agent that cannot go on.

export function stuck(what: string, screen: string): Extract<AgentStatus, { kind: 'stuck' }> {
  return { kind: 'stuck', what, screen: clip(lastLines(screen.replace(/\n\s*\n/g, '\n'), 12), 2000) };
}

export function failed(
  { why, cause, resetMs }: Failure,
  screen: string,
): Extract<AgentStatus, { kind: 'stuck' | 'limited' }> {
  const standing = stuck(why, screen);
  if (cause === 'limit' || cause === 'api') return { ...standing, kind: 'limited', cause, resetMs: resetMs ?? null };
  return { ...standing, cause };
}

export function howItDied(exitCode: number | null): string {
  if (exitCode === null) return 'was killed before it reported';
  if (exitCode === 126 || exitCode === 127) return `could not be started, or lacks a program (exit status ${exitCode})`;
  return `exited with status ${exitCode} and no valid report`;
}
