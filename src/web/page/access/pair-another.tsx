import { useEffect, useState } from 'preact/hooks';
import type { NewLink } from '../../server/routes.ts';
import { Button } from '../parts/button.tsx';
import { Failure } from '../parts/loading.tsx';
import { Section } from '../parts/page.tsx';
import { newLink } from '../server.ts';
import { useAction } from '../use-action.ts';

export function PairAnother() {
  const { attempt, isBusy, refusal } = useAction();
  const [link, setLink] = useState<NewLink | null>(null);
  useEffect(() => {
    const timer = link ? setTimeout(() => setLink(null), link.minutes * 60_000) : undefined;
    return () => clearTimeout(timer);
  }, [link]);
  return (
    <Section title="Pair another">
      <div class="card pairing">
        <p class="soft" role="status">
          {link
            ? `Scan or open this on the other device. It works once, for ${link.minutes} minutes.`
            : 'Whoever opens the link is paired, so show it to nobody else.'}
        </p>
        {link && <QrCode cells={link.qr} />}
        {link && (
          <input
            type="text"
            aria-label="The link"
            readOnly
            value={link.url}
            onFocus={(e) => e.currentTarget.select()}
          />
        )}
        {link?.is_local && (
          <p class="notice tone-warn">
            This address works only on this machine, or through a tunnel to it. For a phone, serve it with Tailscale and
            set "web_url" in your config.
          </p>
        )}
        <Failure refusal={refusal} />
        <Button
          look={link ? '' : 'primary'}
          isOff={isBusy}
          onPress={() => attempt(async () => setLink(await newLink()))}
        >
          {link ? 'Make another' : 'Make a link'}
        </Button>
      </div>
    </Section>
  );
}

function QrCode({ cells }: { cells: boolean[][] }) {
  const squares = cells.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg class="qr" viewBox={`0 0 ${cells.length} ${cells.length}`} role="img" aria-label="The link as a QR code">
      <path d={squares.join('')} />
    </svg>
  );
}
