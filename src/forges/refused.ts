import { KliqueError } from '../errors.ts';
import { isRateLimited } from './rate-limit.ts';
import type { ApiResponse } from './response.ts';

const FINAL = [403, 404, 410, 422, 423];

/** The forge answered, and said no. */
export class Refused extends KliqueError {
  constructor(
    readonly response: ApiResponse,
    problem: string,
    cure: string,
  ) {
    super(problem, cure, 1);
  }
}

/** Null for what is not there or may not be read. A failure that may pass, such as a rate limit, is still thrown. */
export function unlessDenied<T>(request: Promise<T>): Promise<T | null> {
  return request.catch((error: unknown) => {
    if (error instanceof Refused && [403, 404].includes(error.response.status) && !isRateLimited(error.response))
      return null;
    throw error;
  });
}

/** Whether the same request would be refused again, as on a locked conversation or with a token that may not write. */
export function isRefusedForGood(error: unknown): error is Refused {
  return error instanceof Refused && FINAL.includes(error.response.status) && !isRateLimited(error.response);
}
