import { Button } from '../parts/button.tsx';
import { Empty, Failure, Skeleton } from '../parts/loading.tsx';
import { Section } from '../parts/page.tsx';
import { DraftCard, DraftEditing } from './comments/draft-card.tsx';
import { Diff } from './diff/diff.tsx';
import { Counts } from './diff/file.tsx';
import { stepToFile } from './diff/file-list.tsx';
import type { ShownFile } from './diff/hunks.ts';
import { RemarksByLine } from './diff/margin.tsx';
import { useKey } from './keys.tsx';
import type { HeldChange } from './use-change.ts';
import type { useRemarks } from './use-remarks.ts';

interface Props {
  change: HeldChange;
  /** The whole change's files, or the last round's. */
  files: ShownFile[];
  remarks: ReturnType<typeof useRemarks>;
  hadRound: boolean;
  isOneRound: boolean;
  toggleRound: () => void;
  /** Why there may be no change. */
  whyNone: string;
  /** False where there is nobody to send a comment to. */
  takesComments: boolean;
}

export function ChangeSection(props: Props) {
  const { change, files, remarks, hadRound, isOneRound, toggleRound, whyNone, takesComments } = props;
  useKey('j', () => stepToFile(1));
  useKey('k', () => stepToFile(-1));
  useKey('r', () => change.lastRound && toggleRound());
  const sum = (kind: 'added' | 'removed') => files.reduce((total, file) => total + file[kind], 0);
  const astray = (change.isLoaded && remarks.byLine.get(null)?.drafts) || [];
  const aside = (
    <div class="facts">
      {files.length > 0 && takesComments && <span>Press a line's number to comment.</span>}
      <Counts added={sum('added')} removed={sum('removed')} />
      {change.lastRound ? (
        <label class="button">
          <input type="checkbox" checked={isOneRound} onChange={toggleRound} /> Since the last round
        </label>
      ) : (
        hadRound && change.files && !change.hasMoved && <span>The last round cannot be shown by itself.</span>
      )}
    </div>
  );
  return (
    <Section title="Change" aside={aside}>
      <DraftEditing.Provider value={remarks.editing}>
        <Failure refusal={change.failure} />
        {change.failure && (
          <div class="buttons">
            <Button onPress={change.retry}>Read the change again</Button>
          </div>
        )}
        {!change.isLoaded && !change.failure && <Skeleton />}
        {astray.length > 0 && (
          <div class="pile astray">
            <p class="soft">Your comments on lines that are not shown now. They are sent with the others.</p>
            {astray.map((draft) => (
              <DraftCard key={draft.id} draft={draft} showsPlace />
            ))}
          </div>
        )}
        {change.isLoaded && files.length === 0 && (
          <Empty title={isOneRound ? 'The last round changed no file.' : 'There is no change to show.'}>
            {!isOneRound && whyNone}
          </Empty>
        )}
        {files.length > 0 && (
          <RemarksByLine.Provider value={remarks.byLine}>
            <Diff key={`${change.tree} ${isOneRound}`} files={files} comment={takesComments ? remarks.comment : null} />
          </RemarksByLine.Provider>
        )}
      </DraftEditing.Provider>
    </Section>
  );
}
