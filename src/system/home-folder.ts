import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function homeFolder(): string {
  return resolve(process.env.KLIQUE_HOME || join(homedir(), '.klique'));
}
