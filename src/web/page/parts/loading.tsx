import type { ComponentChildren } from 'preact';
import { refresh } from '../connection.ts';
import { to } from '../router.ts';
import type { Refusal } from '../server.ts';
import type { Loaded } from '../use-reading.ts';
import { Button } from './button.tsx';
import { Text } from './text.tsx';

interface Props<Data> {
  of: Loaded<Data>;
  children: (data: Data) => ComponentChildren;
}

/** Draws a reading once it is there. After a later failure the last data stays, under the reason. */
export function Loading<Data>({ of: { data, failure }, children }: Props<Data>) {
  if (data === undefined) return failure ? <Failed failure={failure} /> : <Skeleton />;
  return (
    <>
      {/* The shell tells of a lost connection. */}
      <Failure refusal={failure?.status ? failure : null} />
      {children(data)}
    </>
  );
}

export function Skeleton() {
  return (
    <div class="skeleton" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Failure({ refusal }: { refusal: Refusal | null }) {
  if (!refusal) return null;
  return (
    <p class="notice tone-bad prose" role="alert">
      <strong>
        <Text>{refusal.problem}</Text>
      </strong>{' '}
      <Text>{refusal.cure}</Text>
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>
        <Text>{title}</Text>
      </strong>
      {children}
    </div>
  );
}

function Failed({ failure }: { failure: Refusal }) {
  return (
    <div role="alert">
      <Empty title={failure.problem}>
        <Text>{failure.cure}</Text>
        <div class="buttons">
          <Button onPress={() => refresh()}>Try again</Button>
          <a class="button" href={to.home}>
            Go home
          </a>
        </div>
      </Empty>
    </div>
  );
}
