import { useLayoutEffect, useRef } from 'preact/hooks';
import { TIMELINE_STYLE } from '../../../drawing/style.ts';
import type { Reading } from '../../server/routes.ts';
import { Empty, Failure } from '../parts/loading.tsx';
import type { Loaded } from '../use-reading.ts';

export function Tiles({ figures: { data, failure } }: { figures: Loaded<Reading<'figures'>> }) {
  if (!data && failure?.status) return <Failure refusal={failure} />;
  return (
    <dl class="tiles">
      {data?.tiles.map(({ name, value, remark }) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <b>{value}</b> {remark}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** The summary page's drawing. The server has escaped its text, and a shadow root keeps its classes to itself. */
export function Timeline({ markup }: { markup: string | null }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!host.current || !markup) return;
    const root = host.current.shadowRoot ?? styledRoot(host.current);
    const focused = root.activeElement?.getAttribute('href');
    root.innerHTML = markup;
    [...root.querySelectorAll('a')]
      .find((link) => link.getAttribute('href') === focused)
      ?.focus({ preventScroll: true });
  }, [markup]);
  return markup ? <div ref={host} /> : <Empty title="Nothing has taken any time yet" />;
}

function styledRoot(host: HTMLElement): ShadowRoot {
  const [root, sheet] = [host.attachShadow({ mode: 'open' }), new CSSStyleSheet()];
  sheet.replaceSync(TIMELINE_STYLE);
  root.adoptedStyleSheets = [sheet];
  return root;
}
