import type { Environment } from '../system/environment/environment.ts';
import type { TestResults } from './results.ts';

export interface ProbeSettings {
  command: string;
  worktree: string;
  /** For the files of this one run. It may not exist yet. */
  folder: string;
  /** What the command would otherwise get. */
  env: Environment;
  /** Only read what the command leaves by itself, and change nothing in how it runs. */
  isPassive: boolean;
}

/** Finds out which tests one run of a command ran. It is made just before the run. */
export interface Probe {
  /** To be added to the command's environment. */
  variables: Environment;
  /** `results` is null when no runner told of its tests. `tookEffect`: the variables changed how some runner ran. */
  read(log: string): Promise<{ results: TestResults | null; tookEffect: boolean }>;
}

export function probeTests(_settings: ProbeSettings): Probe {
  return { variables: {}, read: async () => ({ results: null, tookEffect: false }) };
}
