import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Reading } from '../../server/routes.ts';
import { Badge } from '../parts/badge.tsx';
import { Section } from '../parts/page.tsx';
import { Text, visible } from '../parts/text.tsx';

type FullCheck = Reading<'task'>['checks'][number];
type Check = Pick<FullCheck, 'command' | 'passed'> & Partial<Record<'ending' | 'output' | 'tests', string | null>>;

interface Props {
  checks: Check[];
  live?: Reading<'task'>['live_check'];
  /** What it means that there are none. */
  none: string;
}

export function Checks({ checks, live, none }: Props) {
  // While a check runs again, its last result is of other files.
  const others = checks.filter(({ command }) => command !== live?.command);
  return (
    <Section title="Checks">
      {checks.length === 0 && !live ? (
        <p class="notice tone-warn">{none}</p>
      ) : (
        <ul class="card rows checks">
          {live && (
            <li>
              <Badge tone="busy">running</Badge> <Command text={live.command} />
              <Output text={live.output || 'No output yet.'} follows />
            </li>
          )}
          {others.map((check) => (
            <li key={check.command}>
              {check.output ? (
                <details open={check.passed === false}>
                  <summary>
                    <Outcome {...check} />
                  </summary>
                  <Output text={check.output} />
                </details>
              ) : (
                <Outcome {...check} />
              )}
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function Outcome({ command, passed, ending, tests }: Check) {
  const [words, tone] = passed
    ? (['passed', 'good'] as const)
    : passed === null
      ? (['not run', 'plain'] as const)
      : (['failed', 'bad'] as const);
  return (
    <>
      <Badge tone={tone}>{words}</Badge> <Command text={command} />{' '}
      <span class="soft">
        <Text>{[!passed && ending, tests].filter(Boolean).join('; ')}</Text>
      </span>
    </>
  );
}

function Command({ text }: { text: string }) {
  return <samp class="command">{visible(text)}</samp>;
}

function Output({ text, follows = false }: { text: string; follows?: boolean }) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (follows) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text, follows]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <pre class="output" ref={box} tabIndex={0}>
      {visible(text)}
    </pre>
  );
}
