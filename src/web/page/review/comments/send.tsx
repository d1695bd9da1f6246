import { clip, count } from '../../../../text/words.ts';
import type { ChangePlace } from '../../../server/places.ts';
import { MAX_COMMENTS, MAX_TEXT_CHARS } from '../../../shared.ts';
import { Button } from '../../parts/button.tsx';
import { Failure } from '../../parts/loading.tsx';
import { Prose } from '../../parts/text.tsx';
import { Refusal } from '../../server.ts';
import { useAction } from '../../use-action.ts';
import { positionOf, type ShownFile } from '../diff/hunks.ts';
import { Sheet } from '../sheet.tsx';
import { Quote } from './draft-card.tsx';
import { type Drafts, lineOf, type Unsent } from './drafts.ts';

/** The brief quotes less than this of a line. */
const MAX_CODE_CHARS = 300;

interface Props {
  place: ChangePlace;
  drafts: Drafts;
  files: ShownFile[];
  /** What sending will do, as a sentence. */
  effect: string;
  onClosed: () => void;
}

/** The last look at the drafts, which then go as one fix round. */
export function SendComments({ place, drafts, files, effect, onClosed }: Props) {
  const { act, isBusy, refusal } = useAction();
  const comments = drafts.comments.map((draft) => {
    const line = lineOf(draft, files);
    const code = clip(draft.code.trim(), MAX_CODE_CHARS);
    return { ...draft, ...(line && positionOf(line)), code, is_outdated: !line };
  });
  const fault = faultOf(drafts);
  const send = async (close: () => void) => {
    const { note: text, stamp } = drafts;
    if (!(await act({ kind: 'comment', on: place, comments, text, stamp }, 'Sent as one fix round.'))) return;
    drafts.forget(drafts);
    close();
  };
  return (
    <Sheet title="Ask for changes" onClosed={onClosed}>
      {(close) => (
        <>
          <p class="soft">{effect}</p>
          {comments.length > 0 && (
            <ul class="card rows" aria-label="Your comments">
              {comments.map((draft) => (
                <li key={draft.id}>
                  <Quote draft={draft} />
                  <Prose>{draft.text}</Prose>
                </li>
              ))}
            </ul>
          )}
          <label class="field">
            <span>{comments.length > 0 ? 'A general note, if you have one' : 'A general note'}</span>
            <textarea rows={3} value={drafts.note} onInput={(event) => drafts.setNote(event.currentTarget.value)} />
          </label>
          <Failure refusal={fault ?? refusal} />
          <div class="buttons">
            <Button onPress={close}>Not yet</Button>
            <Button look="primary" isOff={isBusy || drafts.count === 0 || fault !== null} onPress={() => send(close)}>
              {drafts.count > 0 ? `Send ${count(drafts.count, 'comment')}` : 'Send'}
            </Button>
          </div>
        </>
      )}
    </Sheet>
  );
}

function faultOf({ note, comments }: Unsent): Refusal | null {
  if (comments.length > MAX_COMMENTS)
    return new Refusal(0, `One round takes ${MAX_COMMENTS} comments.`, `Delete ${comments.length - MAX_COMMENTS}.`);
  const texts = [
    { name: 'The general note', text: note },
    ...comments.map(({ path, line, text }) => ({ name: `The comment at ${path}:${line}`, text })),
  ];
  const long = texts.find(({ text }) => text.length > MAX_TEXT_CHARS);
  if (!long) return null;
  return new Refusal(
    0,
    `${long.name} is too long.`,
    `Take out ${count(long.text.length - MAX_TEXT_CHARS, 'character')}.`,
  );
}
