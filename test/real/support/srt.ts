import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../../src/system/environment/environment.ts';
import { pathOf } from './install.ts';

export const SRT = { name: 'srt', package: '@anthropic-ai/sandbox-runtime', version: '0.0.78' };

/** Puts srt, and the programs that it needs, into a folder of the test's PATH. */
export function offerSrt(folder) {
  mkdirSync(folder, { recursive: true });
  symlinkSync(pathOf(SRT), join(folder, 'srt'));
  for (const name of ['rg', 'socat', 'script', 'which', 'curl']) symlinkSync(machineProgram(name), join(folder, name));
}

export function machineProgram(name) {
  const path = findProgram(name, { PATH: `${process.env.PATH}:/usr/sbin` }, '/');
  if (path) return path;
  throw new Error(`These tests need ${name}. Install it with your package manager.`);
}
