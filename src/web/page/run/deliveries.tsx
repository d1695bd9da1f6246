import { isWebAddress } from '../../../text/web-address.ts';
import type { Reading } from '../../server/routes.ts';
import { Section } from '../parts/page.tsx';
import { OuterLink, Text } from '../parts/text.tsx';
import { to } from '../router.ts';

export function Deliveries({ run, states }: { run: Reading<'run'>; states: Record<string, string> | undefined }) {
  if (run.deliveries.length === 0) return null;
  return (
    <Section title="Deliveries">
      <ul class="card rows">
        {run.deliveries.map(({ id, section, branch, base, activity, pr_url: url }) => (
          <li key={id} class="entry">
            <div class="entry-name">
              <a class="whole" href={to.delivery(run.id, id)}>
                <Text>{section ?? 'The whole plan'}</Text>
              </a>
            </div>
            <div class="entry-end">
              {url && <OuterLink url={url}>{isWebAddress(url) ? 'Pull request' : <Text>{url}</Text>}</OuterLink>}
            </div>
            <div class="facts">
              <span>
                <code>
                  <Text>{branch}</Text>
                </code>{' '}
                from <Text>{base}</Text>
              </span>
              <Text>{activity ?? states?.[id]}</Text>
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
