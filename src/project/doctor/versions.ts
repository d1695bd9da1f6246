import type { Environment } from '../../system/environment/environment.ts';
import { probe } from './probe.ts';

// Some agent CLIs take seconds just to load.
const VERSION_MS = 10_000;

/** The first dotted number that it prints, or null. It runs in `/`, where it finds no project's settings. */
export async function askVersion(argv: readonly string[], env: Environment): Promise<string | null> {
  const { isOk, output } = await probe(argv, '/', env, VERSION_MS);
  return (isOk && /\d+(?:\.\d+)+[a-z]?/.exec(output)?.[0]) || null;
}

export function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
