/** 1: it failed. 2: bad usage, config or plan. */
type FailureCode = 1 | 2;

/** What went wrong, and what the person can do about it. `cure` may be empty. */
export interface Failure {
  problem: string;
  cure: string;
}

/** A failure that a person can act on. It is printed as it is, with no stack trace. */
export class KliqueError extends Error {
  constructor(
    readonly problem: string,
    readonly cure: string,
    readonly exitCode: FailureCode = 2,
  ) {
    super(describeFailure({ problem, cure }));
  }
}

/** A failure that the death of another process may have caused, so that a second try can work. */
export class CutShort extends KliqueError {}

export function describeFailure({ problem, cure }: Failure): string {
  return cure ? `${problem}\n${cure}` : problem;
}

export function toFailure(error: unknown): Failure {
  return error instanceof KliqueError
    ? { problem: error.problem, cure: error.cure }
    : { problem: messageOf(error), cure: '' };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a system call failed with one of these codes, such as ENOENT. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** For a read that may fail in any way, where that is no fault of klique's and the fallback is the right answer. */
export function orElse<T, F>(read: () => T, fallback: F): T | F {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** A KliqueError gives null, or what `recover` makes of it. Any other error is a fault of klique's, and goes on. */
export function unlessRefused<T, F = null>(
  act: () => Promise<T>,
  recover?: (error: KliqueError) => F,
): Promise<T | Awaited<F>>;
export function unlessRefused<T, F = null>(act: () => T, recover?: (error: KliqueError) => F): T | F;
export function unlessRefused(act: () => unknown, recover = (_: KliqueError): unknown => null): unknown {
  const handle = (error: unknown) => {
    if (error instanceof KliqueError) return recover(error);
    throw error;
  };
  try {
    const result = act();
    return result instanceof Promise ? result.catch(handle) : result;
  } catch (error) {
    return handle(error);
  }
}

/** Puts `problem` before the words of a KliqueError, which then count as its cure. */
export function explainFailure<T>(problem: string, act: () => Promise<T>): Promise<T> {
  return unlessRefused(act, ({ message }) => Promise.reject(new KliqueError(problem, message, 1)));
}

/** The problem when a run has no environment and the request brings none. A client may ask the person for one. */
export const NO_ENVIRONMENT = 'The run no longer has the environment that it was started with.';

export function notRunYet(plan: string): KliqueError {
  return new KliqueError(`${plan} has not been run yet.`, 'Start it with klique run.');
}
