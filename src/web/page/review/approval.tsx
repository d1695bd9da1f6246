import { useLayoutEffect, useState } from 'preact/hooks';
import { count, someOf } from '../../../text/words.ts';
import type { Question } from '../../server/pages.ts';
import { Button } from '../parts/button.tsx';
import { confirm } from '../parts/confirm.tsx';
import type { useAction } from '../use-action.ts';
import { useSettled } from '../use-settled.ts';
import { gapOf } from './diff/file-facts.ts';
import type { ShownFile } from './diff/hunks.ts';
import { revealed } from './diff/revealed.tsx';
import { useKey } from './keys.tsx';

interface Props {
  gate: Question;
  tree: string | null;
  /** The change on the screen is the one that would be approved. */
  isShown: boolean;
  action: ReturnType<typeof useAction>;
  mayApprove: (choice: string) => Promise<boolean>;
  onApproved: (choice: string) => void;
}

export function GateButtons({ gate, tree, isShown, action, mayApprove, onApproved }: Props) {
  // A press that comes too early starts the wait again, so no run of presses gets through to the next task.
  const [earlyPresses, setEarlyPresses] = useState(0);
  const subject = `${gate.id} ${tree} ${isShown} ${earlyPresses}`;
  const isSettled = useSettled(subject);
  // The wait begins only after the first drawing of a new subject.
  const [drawn, setDrawn] = useState('');
  useLayoutEffect(() => setDrawn(subject), [subject]);
  const isOff = drawn !== subject || !isSettled || !isShown || action.isBusy;
  const approve = async (choice: string) => {
    if (isOff) return setEarlyPresses(earlyPresses + 1);
    const address = location.hash;
    if (!(await mayApprove(choice))) return;
    const isDone = await action.act({ kind: 'answer', id: gate.id, choice, tree: tree ?? undefined }, 'Approved.');
    if (isDone && location.hash === address) onApproved(choice);
  };
  useKey('a', () => approve('yes'));
  const [yes, auto] = ['yes', 'auto'].map((name) => gate.choices.find((choice) => choice.name === name));
  const approveAll = async () => {
    const text = `This will ${auto?.does}.`;
    if (await confirm({ title: 'Approve the rest unseen?', text, verb: 'Approve all' })) await approve('auto');
  };
  return (
    <>
      {auto && (
        <Button look="quiet approve-all" isOff={isOff} onPress={approveAll}>
          Approve all…
        </Button>
      )}
      <button
        type="button"
        class="button primary"
        aria-disabled={isOff}
        aria-keyshortcuts="a"
        title={yes?.does}
        onClick={() => approve('yes')}
      >
        Approve
      </button>
    </>
  );
}

export async function mayLeaveUnsent(here: number, elsewhere: number): Promise<boolean> {
  if (here + elsewhere === 0) return true;
  return confirm({
    title: `You have ${count(here + elsewhere, 'unsent comment')}`,
    text: `${elsewhere > 0 ? 'That counts those on the pages of the tasks that this lets through. ' : ''}An approval sends no comment to the implementer. Drafts stay in this browser.`,
    verb: 'Approve without sending',
  });
}

/** What an approval would cover that is not on the screen. */
export function Unseen({ files, isOneRound }: { files: ShownFile[]; isOneRound: boolean }) {
  const cut = files.filter(gapOf).map(({ path }) => revealed(path));
  if (cut.length === 0 && !isOneRound) return null;
  return (
    <p class="notice tone-warn not-shown">
      {isOneRound && 'Only the last round is shown, and an approval covers the whole change. '}
      {cut.length > 0 && (
        <>
          {count(cut.length, 'file')} not shown in full: <span class="path">{someOf(cut, 3)}</span>
        </>
      )}
    </p>
  );
}
