import type { Reading } from '../../server/routes.ts';
import { useConnection } from '../connection.ts';
import { Button } from '../parts/button.tsx';
import { confirm } from '../parts/confirm.tsx';
import { go, to } from '../router.ts';
import type { useAction } from '../use-action.ts';

const STOPPING = {
  title: 'Stop this run?',
  text: 'Its agents and checks are ended now. Their work so far is kept, and Resume goes on from there.',
  verb: 'Stop the run',
  isGrave: true,
};

const UNQUEUING = { ...STOPPING, text: 'It leaves the queue, and loses its place there.' };

export function Controls({ run, action }: { run: Reading<'run'>; action: ReturnType<typeof useAction> }) {
  const { id, mode } = run;
  const { act, isBusy } = action;
  const hasEngine = useConnection().engine !== 'stopped';
  if (mode === 'finished') return null;
  const stop = async () => {
    if (!(await confirm(mode === 'queued' ? UNQUEUING : STOPPING))) return;
    // Nothing is kept of a run that leaves the queue, so it has no page.
    if ((await act({ kind: 'stop', run: id }, 'Stopped.')) && mode === 'queued') go(to.home, { replace: true });
  };
  return (
    <>
      {mode === 'running' && hasEngine ? (
        <Button isOff={isBusy} onPress={() => act({ kind: 'pause', run: id }, 'Paused.')}>
          Pause
        </Button>
      ) : (
        mode !== 'queued' && (
          <Button look="primary" isOff={isBusy} onPress={() => act({ kind: 'resume', run: id }, 'Resumed.')}>
            Resume
          </Button>
        )
      )}
      {mode !== 'stopped' && (
        <Button isOff={isBusy} onPress={stop}>
          Stop
        </Button>
      )}
    </>
  );
}
