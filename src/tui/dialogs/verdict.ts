import type { ReviewView } from '../../client/views/index.ts';
import { wrap } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { bad, dim, good, waiting } from '../theme.ts';
import { Dialog, type Hints, isCancel, isKey, scrollStep } from './dialog.ts';

interface VerdictOptions {
  review: ReviewView;
  isOutdated: boolean;
  /** Null when there are no findings, or no agent to send them to. */
  send: (() => Promise<void>) | null;
  reviewAgain(): void;
}

export class VerdictDialog extends Dialog<VerdictOptions> {
  override readonly width = 110;

  render({ width, height }: Size) {
    const error = this.error ? wrap(this.error, width, bad) : [];
    return this.window([...error, ...verdictLines(this.options.review, width, this.options.isOutdated)], height);
  }

  hints(): Hints {
    const send = this.options.send && { s: 'send the findings' };
    return { ...send, v: 'review again', '↑↓ PgUp/PgDn': 'scroll', Esc: 'close' };
  }

  handleInput(data: string): void {
    const { send, reviewAgain } = this.options;
    if (isCancel(data) || isKey(data, 'q', 'enter')) this.controls.close();
    else if (this.isSubmitting) return;
    else if (send && isKey(data, 's')) {
      this.top = 0;
      void this.submit(send);
    } else if (isKey(data, 'v')) {
      this.controls.close();
      reviewAgain();
    } else this.scroll(scrollStep(data, this.pageLines));
  }
}

export function verdictLines({ subject, verdict }: ReviewView, width: number, isOutdated: boolean): string[] {
  if (!verdict) return [];
  const { text, passed, detail } = verdict;
  const styleOfPass = isOutdated ? waiting : good;
  return [...wrap(text, width, passed ? styleOfPass : bad), ...wrap(subject, width, dim), '', ...wrap(detail, width)];
}
