import * as z from 'zod';
import { basicEnvironment } from '../environment/environment.ts';
import { exec } from '../exec.ts';
import { TAG_VARIABLE } from './end.ts';
import { hasProc, readProcess, readProcFile } from './table.ts';

/** Tells whom a command comes from, by the variables that klique gives to what it starts. */

/** Holds the run's id in all that is started for a run: agents, checks, set-up and hooks. */
export const RUN_VARIABLE = 'KLIQUE_RUN';

const TAG = new RegExp(`(?:^|[\\0 ])(?:${RUN_VARIABLE}|${TAG_VARIABLE})=(\\w+)`, 'g');
const MAX_ANCESTORS = 100;

/** The process id may mean nothing outside the caller's container, so it brings its own tags too. */
export const callerSchema = z.object({ pid: z.int().positive(), tags: z.array(z.string()) });
type Caller = z.infer<typeof callerSchema>;

export function thisCaller(): Caller {
  return {
    pid: process.pid,
    tags: tagsIn([RUN_VARIABLE, TAG_VARIABLE].map((name) => `${name}=${process.env[name] ?? ''}`).join(' ')),
  };
}

/** The ids of the runs, planners and instances for which the caller or a process above it was started. */
export async function tagsOf({ pid, tags }: Caller): Promise<string[]> {
  const all = [...tags];
  // The engine's own ancestors say nothing of the caller: whoever ran the first command started it.
  for (let next = pid, left = MAX_ANCESTORS; next > 1 && next !== process.pid && left > 0; left--) {
    const { parent, environment } = await readAncestor(next);
    all.push(...tagsIn(environment));
    next = parent;
  }
  return all;
}

function tagsIn(environment: string): string[] {
  return [...environment.matchAll(TAG)].map(([, tag = '']) => tag);
}

async function readAncestor(pid: number): Promise<{ parent: number; environment: string }> {
  if (hasProc())
    return {
      parent: readProcess(pid)?.parent ?? 0,
      environment: readProcFile(`/proc/${pid}/environ`).toString('latin1'),
    };
  const { stdout } = await exec('ps', ['-Eww', '-o', 'ppid=,command=', '-p', String(pid)], { env: basicEnvironment() });
  return { parent: Number.parseInt(stdout, 10) || 0, environment: stdout };
}
