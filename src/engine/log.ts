import { KliqueError } from '../errors.ts';

/** Adds to the engine's log file, which is its standard error. */
export function log(...parts: unknown[]): void {
  console.error(new Date().toISOString(), ...parts);
}

/** A KliqueError is told to the person, so only other errors are logged. */
export function logFault(doing: string, error: unknown): void {
  if (!(error instanceof KliqueError)) log(doing, error);
}
