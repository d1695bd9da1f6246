import { useState } from 'preact/hooks';
import { plainOutput } from '../../../text/printable.ts';
import type { PanePlace } from '../../server/places.ts';
import { Empty, Failure, Loading } from '../parts/loading.tsx';
import { Section } from '../parts/page.tsx';
import { useReading } from '../use-reading.ts';
import { Keypad, keyOf, useKeys } from './keys.tsx';
import { Screen } from './screen.tsx';

const LOOK_MS = 700;

/** An agent's screen at the size that it has, and the keys for its dialog. */
export function Pane({ place }: { place: PanePlace }) {
  const pane = useReading('pane', place, LOOK_MS);
  const [wraps, setWraps] = useState(true);
  const dialog = pane.data?.dialog ?? null;
  const { press, isSettled, refusal } = useKeys(place, dialog);
  const onKeyDown = (event: KeyboardEvent) => {
    const key = dialog && keyOf(event);
    if (!key) return;
    event.preventDefault();
    if (!event.repeat) press(key);
  };
  const wrapping = (
    <label class="tick">
      <input type="checkbox" checked={wraps} onChange={() => setWraps(!wraps)} /> Wrap lines
    </label>
  );
  return (
    <Loading of={pane}>
      {({ screen, last_output: last }) =>
        screen === null && !last ? (
          <Empty title="No agent is at work here">Its screen shows as soon as one starts.</Empty>
        ) : (
          <Section title={screen || !last ? 'Screen' : 'Last output'} aside={wrapping}>
            {/* biome-ignore lint/a11y/noStaticElementInteractions: it takes the keys of the screen and buttons in it */}
            <div class="pane" onKeyDown={onKeyDown}>
              <Screen text={screen || plainOutput(last ?? '')} wraps={wraps} />
              <div class="pane-foot">
                <Failure refusal={refusal} />
                <p class="soft" role="status">
                  {dialog
                    ? 'The agent waits for your answer. While the screen has the focus, your keyboard works too.'
                    : 'Keys can be pressed only while the agent shows a dialog.'}
                </p>
                {dialog && <Keypad isOff={!isSettled} press={press} />}
              </div>
            </div>
          </Section>
        )
      }
    </Loading>
  );
}
