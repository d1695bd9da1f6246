import type { Question } from '../server/pages.ts';
import type { PanePlace } from '../server/places.ts';
import { Store, useStore } from './store.ts';

export type Route =
  | { page: 'home' | 'browsers' | 'used-link' | 'unknown' }
  | { page: 'run'; run: string }
  | { page: 'task'; run: string; task: string }
  | { page: 'delivery'; run: string; delivery: string }
  | { page: 'pane'; pane: PanePlace }
  | { page: 'question'; id: string };

const path = (...parts: string[]) => `#/${parts.map(encodeURIComponent).join('/')}`;

/** The `href` of each page. */
export const to = {
  home: path(),
  browsers: path('browsers'),
  run: (run: string) => path('run', run),
  task: (run: string, task: string) => path('run', run, 'task', task),
  delivery: (run: string, delivery: string) => path('run', run, 'delivery', delivery),
  pane(pane: PanePlace): string {
    if ('task' in pane) return path('run', pane.run, 'task', pane.task, 'pane');
    return 'instance' in pane ? path('instance', pane.instance) : path('planner', pane.planner);
  },
  /** Where all of a question's choices are offered. */
  answer({ kind, run, key, delivery, planner, choices }: Question): string {
    if (!run) return planner ? to.pane({ planner }) : to.home;
    if (key) return kind === 'attention' ? to.pane({ run, task: key }) : to.task(run, key);
    return delivery && choices.some((choice) => choice.is_approval) ? to.delivery(run, delivery) : to.run(run);
  },
};

const hash = new Store('');

export function followAddress(): void {
  hash.set(location.hash);
  addEventListener('hashchange', () => hash.set(location.hash));
}

export function useRoute(): Route {
  return routeOf(useStore(hash));
}

/** With `replace`, Back does not return to the page that is left. */
export function go(href: string, { replace = false } = {}): void {
  if (replace) location.replace(href);
  else location.assign(href);
}

function routeOf(fragment: string): Route {
  const [page, id, kind, key, last, ...rest] = partsOf(fragment);
  if (!page) return { page: 'home' };
  if (!id) return { page: page === 'browsers' || page === 'used-link' ? page : 'unknown' };
  if (!kind && page === 'run') return { page, run: id };
  if (!kind && page === 'question') return { page, id };
  if (!kind && page === 'instance') return { page: 'pane', pane: { instance: id } };
  if (!kind && page === 'planner') return { page: 'pane', pane: { planner: id } };
  if (page !== 'run' || !key || rest.length > 0) return { page: 'unknown' };
  if (!last && kind === 'task') return { page: kind, run: id, task: key };
  if (!last && kind === 'delivery') return { page: kind, run: id, delivery: key };
  return kind === 'task' && last === 'pane' ? { page: last, pane: { run: id, task: key } } : { page: 'unknown' };
}

function partsOf(fragment: string): string[] {
  try {
    return fragment.replace(/^#\/?/, '').split('/').map(decodeURIComponent);
  } catch {
    return [fragment];
  }
}
