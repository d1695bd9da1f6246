import { said } from '../../../text/printable.ts';
import type { Reading } from '../../server/routes.ts';
import { to } from '../router.ts';
import { Badge } from './badge.tsx';
import { Section } from './page.tsx';
import { Text } from './text.tsx';

type Alert = Reading<'task'>['task']['alerts'][number] & { owner?: string; task?: { key: string } | null };

const TONES = { stop: 'bad', back: 'warn', show: 'plain' } as const;

/** With `run`, an alert that names its task links to it. */
export function Alerts({ alerts, run }: { alerts: readonly Alert[]; run?: string }) {
  if (alerts.length === 0) return null;
  return (
    <Section title="Alerts" count={alerts.length}>
      <ul class="card rows alerts">
        {alerts.map(({ kind, level, text, reason, accepted, owner, task }) => (
          <li key={`${owner} ${kind} ${text}`}>
            <div class="facts">
              <Badge tone={TONES[level]}>{kind.replaceAll('_', ' ')}</Badge>
              {run && task ? (
                <a href={to.task(run, task.key)}>
                  <Text>{owner}</Text>
                </a>
              ) : (
                owner && <Text>{owner}</Text>
              )}
              {accepted && <span>accepted by you</span>}
            </div>
            <p>
              <Text>{text}</Text>
            </p>
            {reason && (
              <p class="soft">
                The implementer says: <Text>{said(reason)}</Text>
              </p>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
