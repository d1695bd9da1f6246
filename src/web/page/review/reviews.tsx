import { count } from '../../../text/words.ts';
import { Badge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { Section } from '../parts/page.tsx';
import { Prose } from '../parts/text.tsx';
import type { Finding, Review } from './findings.ts';

const VERDICTS = {
  approved: ['approved', 'good'],
  findings: ['asked for changes', 'bad'],
  waived: ['overruled by you', 'warn'],
} as const;

/** Each verdict, with the findings that have no line to stand at. */
export function Reviews({ reviews }: { reviews: (Review & { findings: Finding[] })[] }) {
  return (
    <Section title="Reviews">
      <ul class="card rows">
        {reviews.length === 0 && <li class="soft">No reviewer has given a verdict on this.</li>}
        {reviews.map(({ by, verdict, isOlder, findings }) => {
          const [words, tone] = VERDICTS[verdict];
          const atLines = findings.filter(({ at }) => at).length;
          return (
            <li key={by} class="pile">
              <div class="facts">
                <b class="reviewer">{by}</b>
                <Badge tone={isOlder ? 'plain' : tone}>{words}</Badge>
                {isOlder && <span>an earlier version</span>}
                {atLines > 0 && (
                  <Button look="quiet" onPress={() => goToFinding(by)}>
                    {count(atLines, 'finding')} in the diff
                  </Button>
                )}
              </div>
              {findings.map((finding) => !finding.at && <FindingCard finding={finding} />)}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

export function FindingCard({ finding: { by, kind, text, isOlder, at } }: { finding: Finding }) {
  const tone = kind === 'issue' ? 'bad' : 'plain';
  return (
    <div class={`remark finding tone-${tone}`} data-by={by} tabIndex={-1}>
      <div class="facts">
        {at && <b class="reviewer">{by}</b>}
        <Badge tone={tone}>{kind}</Badge>
        {isOlder && at && <span>About an earlier version, so the line may have moved.</span>}
      </div>
      <Prose>{text}</Prose>
    </div>
  );
}

function goToFinding(by: string): void {
  const card = document.querySelector<HTMLElement>(`.margin [data-by="${CSS.escape(by)}"]`);
  card?.scrollIntoView({ block: 'center' });
  card?.focus({ preventScroll: true });
}
