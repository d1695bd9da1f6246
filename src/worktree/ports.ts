import * as z from 'zod';
import type { Home } from '../store/home.ts';
import { readStored, writeAtomic } from '../system/files.ts';

// Below the ports that Linux and macOS hand out by themselves.
const FIRST_PORT = 21_000;
const PORTS_EACH = 10;
const BLOCKS = 500;

/** The blocks are handed out in turn, so one is used again only after all the others. */
const portsSchema = z.object({ next: z.int().min(0), worktrees: z.array(z.string()) });

/** The first of ten ports that are this worktree's own, so that servers in two worktrees need not clash. */
export function allocatePort(home: Home, worktree: string): string {
  const path = home.path('engine', 'ports.json');
  // No server outlives the power cut that damages this file.
  const { next, worktrees } = readStored(path, portsSchema) ?? { next: 0, worktrees: [] };
  if (!worktrees.includes(worktree)) {
    worktrees[next] = worktree;
    writeAtomic(path, JSON.stringify({ next: (next + 1) % BLOCKS, worktrees }));
  }
  return String(FIRST_PORT + worktrees.indexOf(worktree) * PORTS_EACH);
}
