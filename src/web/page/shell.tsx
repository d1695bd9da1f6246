import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { type Connection, useConnection } from './connection.ts';
import { Confirmation } from './parts/confirm.tsx';
import { News } from './parts/news.tsx';
import { pageTitle } from './parts/page.tsx';
import { visible } from './parts/text.tsx';
import { to } from './router.ts';
import { useStore } from './store.ts';

const STATES = {
  connecting: ['Connecting', 'plain', ''],
  live: ['Live', 'good', ''],
  unpaired: ['Not paired', 'plain', ''],
  offline: ['Offline', 'bad', 'klique web cannot be reached, so this may be out of date. The page keeps trying.'],
  lost: ['Engine down', 'warn', 'The engine is down, so no run moves on. klique is trying to start it again.'],
  stopped: ['Engine stopped', 'warn', 'The engine was stopped, so no run moves on. An answer or Resume starts it.'],
  replaced: ['Out of date', 'warn', 'Another version of klique has taken over. Start klique web again.'],
} as const;

interface Props {
  /** Differs from page to page. */
  address: string;
  /** The page's name, as a class of `main`. */
  page: string;
  questions: number;
  children: ComponentChildren;
}

export function Shell({ address, page, questions, children }: Props) {
  const connection = useConnection();
  const [state, tone, trouble] = STATES[stateOf(connection)];
  const title = useStore(pageTitle);
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${questions > 0 ? `(${questions}) ` : ''}${title && `${visible(title)} · `}klique`;
  }, [title, questions]);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [address]);
  return (
    <>
      <header class="top">
        <div class="top-bar">
          <a class="brand" href={to.home}>
            <svg viewBox="0 0 32 32" aria-hidden="true">
              <rect width="32" height="32" rx="7" />
              <path d="M11 7v18M22 12l-9 7 9 6" />
            </svg>
            klique
          </a>
          {questions > 0 && (
            <a class="badge tone-warn" href={to.home}>
              {questions} to answer
            </a>
          )}
          <span class={`link-state tone-${tone}`}>{state}</span>
          {connection.state !== 'unpaired' && <a href={to.browsers}>Browsers</a>}
        </div>
        <div role="status">{trouble && <p class={`trouble tone-${tone}`}>{trouble}</p>}</div>
      </header>
      <main key={address} ref={main} class={`at-${page}`} tabIndex={-1}>
        {!title && <h1 class="unseen">klique</h1>}
        {children}
      </main>
      <News />
      <Confirmation />
    </>
  );
}

function stateOf({ state, engine }: Connection): keyof typeof STATES {
  return state !== 'live' || engine === 'up' || engine === 'unknown' ? state : engine;
}
