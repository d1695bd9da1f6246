import { KliqueError } from '../errors.ts';
import { isRateLimited } from './rate-limit.ts';
import type { ApiResponse } from './response.ts';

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
