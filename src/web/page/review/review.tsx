import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Question } from '../../server/pages.ts';
import type { ChangePlace } from '../../server/places.ts';
import { Section } from '../parts/page.tsx';
import { Questions } from '../parts/question-card.tsx';
import { mayLeaveUnsent, Unseen } from './approval.tsx';
import { Bar } from './bar.tsx';
import { ChangeSection } from './change-section.tsx';
import { countDrafts, useDrafts } from './comments/drafts.ts';
import type { ShownFile } from './diff/hunks.ts';
import { findingsOf, type Review as Verdict } from './findings.ts';
import { Reviews } from './reviews.tsx';
import type { HeldChange } from './use-change.ts';
import { useRemarks } from './use-remarks.ts';
import './review.css';

const NO_FILES: ShownFile[] = [];

interface Props {
  place: ChangePlace;
  change: HeldChange;
  questions: Question[];
  reviews: Verdict[];
  hadRound?: boolean;
  whyNone: string;
  /** What sending comments will do, or null while there is nobody to send them to. */
  effect: string | null;
  /** The keys of the other tasks that this choice lets through. */
  alsoApproved: (choice: string) => string[];
  /** As in "2 of 6". */
  position?: string;
  onApproved?: (choice: string) => void;
  /** The sections before the reviews, and those after them. */
  before: ComponentChildren;
  after: ComponentChildren;
  background?: ComponentChildren;
}

/** What a task's page and a delivery's share: the evidence, the change, and the ways to answer. */
export function Review(props: Props) {
  const {
    place,
    change,
    questions,
    reviews,
    hadRound = false,
    whyNone,
    before,
    after,
    background,
    alsoApproved,
    ...bar
  } = props;
  const drafts = useDrafts(place);
  const [wantsOneRound, setOneRound] = useState(false);
  const isOneRound = wantsOneRound && change.lastRound !== undefined;
  const files = (isOneRound ? change.lastRound : change.files) ?? NO_FILES;
  const placed = useMemo(
    () =>
      reviews.map((review) => ({
        ...review,
        // A review of files that are newer than those on the screen has no lines here.
        findings: findingsOf(review, change.hasMoved && !review.isOlder ? NO_FILES : files),
      })),
    [JSON.stringify(reviews), files, change.hasMoved],
  );
  const findings = useMemo(() => placed.flatMap((review) => review.findings), [placed]);
  const remarks = useRemarks(files, findings, drafts);
  const gate = questions.find(({ kind }) => kind === 'task_gate');
  const others = questions.filter((question) => question !== gate);
  const approval = {
    caution: <Unseen files={change.files ?? NO_FILES} isOneRound={isOneRound} />,
    isMeant: (choice: string) =>
      mayLeaveUnsent(drafts.count, countDrafts(alsoApproved(choice).map((task) => ({ run: place.run, task })))),
  };
  const toggleRound = () => setOneRound(!isOneRound);
  return (
    <>
      {others.length > 0 && (change.isLoaded || change.failure) && (
        <Section title="Needs you">
          <Questions questions={others} tree={change.isLoaded ? change.tree : undefined} approval={approval} />
        </Section>
      )}
      <div class="evidence">
        <div>{before}</div>
        <div>
          <Reviews reviews={placed} />
          {after}
        </div>
      </div>
      {background}
      <ChangeSection
        {...{ change, files, remarks, hadRound, isOneRound, toggleRound, whyNone }}
        takesComments={bar.effect !== null}
      />
      <Bar {...{ place, change, drafts, gate, approval }} {...bar} onCompose={() => remarks.editing.setOpen(null)} />
    </>
  );
}
