import { type DeliveryView, prText, snagsOf } from '../client/views/index.ts';
import { wrap } from './frame.ts';
import { plain, waiting } from './theme.ts';

/** A delivery's pull request and how it stands, for the Git tab and a group's overview. */
export function pullRequestLines(delivery: DeliveryView, width: number): string[] {
  const [text, snags] = [prText(delivery), snagsOf(delivery, '')];
  const behind = snags.find(({ kind }) => kind === 'behind');
  return [
    ...(delivery.pr_url ? wrap(delivery.pr_url, width) : []),
    ...(text ? wrap(text, width, snags.some((snag) => snag !== behind) ? waiting : plain) : []),
    ...(behind ? wrap(`${behind.text} Y restacks it.`, width, waiting) : []),
  ];
}
