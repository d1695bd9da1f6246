import { useState } from 'preact/hooks';
import type { Question } from '../../server/pages.ts';
import type { ChangePlace } from '../../server/places.ts';
import { Button } from '../parts/button.tsx';
import type { Approval } from '../parts/choices.tsx';
import { Failure } from '../parts/loading.tsx';
import { useAction } from '../use-action.ts';
import { GateButtons } from './approval.tsx';
import type { Drafts } from './comments/drafts.ts';
import { SendComments } from './comments/send.tsx';
import { KeyHelp, useKey } from './keys.tsx';
import type { HeldChange } from './use-change.ts';

interface Props {
  place: ChangePlace;
  change: HeldChange;
  drafts: Drafts;
  gate: Question | undefined;
  approval: Approval;
  effect: string | null;
  position?: string;
  onApproved?: (choice: string) => void;
  onCompose: () => void;
}

/** It stays at the foot of the screen, so what it warns of is seen wherever the person is in the diff. */
export function Bar({ place, change, drafts, gate, approval, effect, position, onApproved, onCompose }: Props) {
  const [sheet, setSheet] = useState<'comments' | 'keys' | null>(null);
  const action = useAction();
  // A refusal is about the change that was on the screen then.
  const [triedTree, setTriedTree] = useState<string | null>(null);
  const mayApprove = (choice: string) => {
    setTriedTree(change.tree);
    return approval.isMeant(choice);
  };
  const compose = () => {
    onCompose();
    setSheet('comments');
  };
  useKey('c', () => effect && compose());
  useKey('?', () => setSheet('keys'));
  const onClosed = () => setSheet(null);
  return (
    <section class="review-bar" aria-label="Your answer">
      <Failure refusal={triedTree === change.tree ? action.refusal : null} />
      {change.hasMoved && (
        <div class="notice tone-warn moved" role="alert">
          The files have changed. This page shows them as they were.
          <Button onPress={change.load}>Load the new change</Button>
        </div>
      )}
      {!drafts.isSaved && (
        <p class="notice tone-bad" role="alert">
          This browser cannot store your drafts. Send them before you close or reload the page.
        </p>
      )}
      {gate && approval.caution}
      <div class="buttons">
        <Button look="quiet key-help" onPress={() => setSheet('keys')}>
          <kbd>?</kbd> Keys
        </Button>
        <span class="position">{position}</span>
        {effect && (
          <Button look={drafts.count > 0 && !gate ? 'primary' : ''} onPress={compose}>
            Ask for changes {drafts.count > 0 && <span class="badge tone-busy">{drafts.count}</span>}
          </Button>
        )}
        {gate && (
          <GateButtons
            {...{ gate, action, mayApprove }}
            tree={change.tree}
            isShown={change.isLoaded && !change.hasMoved}
            onApproved={(choice) => onApproved?.(choice)}
          />
        )}
      </div>
      {sheet === 'keys' && <KeyHelp onClosed={onClosed} />}
      {sheet === 'comments' && effect && (
        <SendComments {...{ place, drafts, effect, onClosed }} files={change.files ?? []} />
      )}
    </section>
  );
}
