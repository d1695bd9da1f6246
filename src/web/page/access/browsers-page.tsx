import type { Reading } from '../../server/routes.ts';
import { Badge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { confirm } from '../parts/confirm.tsx';
import { Failure, Loading } from '../parts/loading.tsx';
import { announce } from '../parts/news.tsx';
import { PageHead, Section } from '../parts/page.tsx';
import { Text } from '../parts/text.tsx';
import { Time } from '../parts/time.tsx';
import { revoke } from '../server.ts';
import { useAction } from '../use-action.ts';
import { useReading } from '../use-reading.ts';
import { PairAnother } from './pair-another.tsx';

export function BrowsersPage() {
  const pairings = useReading('pairings');
  return (
    <>
      <PageHead title="Browsers" facts="Each of these can read your code and steer your runs." />
      <div class="columns">
        <Section title="Paired" count={pairings.data?.length}>
          <Loading of={pairings}>
            {(all) => (
              <ul class="card rows">
                {all.map((pairing) => (
                  <Pairing key={pairing.id} {...pairing} />
                ))}
              </ul>
            )}
          </Loading>
        </Section>
        {/* A link works once, so it is put away when a browser has come. */}
        <PairAnother key={pairings.data?.at(-1)?.id} />
      </div>
    </>
  );
}

function Pairing({ id, name, paired_at: pairedAt, seen_at: seenAt, is_own: isOwn }: Reading<'pairings'>[number]) {
  const { attempt, isBusy, refusal } = useAction();
  const end = async () => {
    const text = `${isOwn ? 'This browser' : name} is shut out at once, and needs a new link to come back.`;
    const isAgreed = await confirm({ title: 'Revoke this pairing?', text, verb: 'Revoke it', isGrave: true });
    if (isAgreed && (await attempt(() => revoke(id)))) announce(`${name} is revoked.`);
  };
  return (
    <li class="entry">
      <div class="entry-name">
        <b>
          <Text>{name}</Text>
        </b>{' '}
        {isOwn && <Badge tone="busy">this browser</Badge>}
      </div>
      <div class="entry-end">
        <Button label={`Revoke ${id}`} isOff={isBusy} onPress={end}>
          Revoke
        </Button>
      </div>
      <div class="facts">
        <code>{id}</code>
        <span>
          paired <Time at={pairedAt} />
        </span>
        <span>
          last seen <Time at={seenAt} />
        </span>
        <Failure refusal={refusal} />
      </div>
    </li>
  );
}
