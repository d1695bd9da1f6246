import type { LatestReview } from '../client/views/index.ts';
import { bold, green, plain, print, printJson, red, yellow } from './output.ts';

/** The verdict comes last, since the last lines are the ones that get read. */
export function printVerdict({ verdict, ...review }: LatestReview, json: boolean): void {
  if (!verdict) return;
  if (json) {
    printJson({ event: 'verdict', ...verdict, ...review });
    return;
  }
  print(`\n${bold(`Review of ${review.subject}`)}\n\n${plain(verdict.detail)}\n`);
  const colourOfPass = review.is_outdated ? plain : green;
  print((verdict.passed ? colourOfPass : red)(verdict.text));
  if (review.is_outdated)
    print(yellow(`The ${review.kind} has changed since or is gone, so this verdict no longer holds. Review it again.`));
}

/** A script takes 0 as a pass for what is there now. */
export function reviewExitCode({ verdict, is_outdated: isOutdated }: LatestReview): number {
  return verdict?.passed && !isOutdated ? 0 : 1;
}
