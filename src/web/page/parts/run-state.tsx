import type { Reading } from '../../server/routes.ts';
import { Badge, type Tone } from './badge.tsx';
import { Text } from './text.tsx';

type Run = Pick<Reading<'run'>, 'mode' | 'far' | 'state' | 'busy' | 'done' | 'total' | 'passed' | 'is_pass_outdated'>;

export function RunState({ run, isAsking }: { run: Run; isAsking: boolean }) {
  const [name, tone] = stateOf(run, isAsking);
  return (
    <Badge tone={tone}>
      <Text>{name}</Text>
    </Badge>
  );
}

export function Progress({ run: { done, total, mode } }: { run: Run }) {
  return (
    <span class="progress">
      <progress class={mode} value={done} max={Math.max(1, total)} aria-label="Tasks done" />
      {done}/{total}
    </span>
  );
}

function stateOf(
  { mode, far, state, busy, done, total, passed, is_pass_outdated: isOutdated }: Run,
  isAsking: boolean,
): [string, Tone] {
  if (far?.unreachable) return [state, 'bad'];
  switch (mode) {
    case 'queued':
      return ['queued', 'plain'];
    case 'running':
      return isAsking ? ['needs you', 'warn'] : ['running', 'busy'];
    case 'paused':
      return [busy ? 'pausing' : 'paused', 'warn'];
    case 'stopped':
      return [busy ? 'stopping' : 'stopped', 'plain'];
    case 'finished':
      if (passed === false) return ['not passed', 'bad'];
      if (isOutdated) return ['outdated', 'warn'];
      return done < total ? ['ended early', 'plain'] : ['finished', 'good'];
  }
}
