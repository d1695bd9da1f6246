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
  print((verdict.passed ? green : red)(verdict.text));
  if (review.is_outdated)
    print(yellow(`The ${review.kind} has changed since, and what it holds now is not reviewed. Review it again.`));
}
