import type { ComponentChildren } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { to } from '../router.ts';
import { Store } from '../store.ts';
import { Text } from './text.tsx';

export const pageTitle = new Store('');

export function useTitle(title: string): void {
  useLayoutEffect(() => {
    pageTitle.set(title);
    return () => pageTitle.set('');
  }, [title]);
}

/** A page that has only one thing to say. */
export function Message({ title, children }: { title: string; children: ComponentChildren }) {
  useTitle(title);
  return (
    <div class="card message">
      <h1>{title}</h1>
      <p class="soft">{children}</p>
      <a class="button" href={to.home}>
        Go home
      </a>
    </div>
  );
}

interface HeadProps {
  title: string;
  /** The pages between home and this one. */
  trail?: { name: string; href: string }[];
  /** A line under the title. */
  facts?: ComponentChildren;
  /** Buttons beside the title. */
  children?: ComponentChildren;
}

/** The top of a page. Its title is the tab's too. */
export function PageHead({ title, trail = [], facts, children }: HeadProps) {
  useTitle(title);
  return (
    <div class="page-head">
      <nav class="trail" aria-label="Breadcrumb">
        {[{ name: 'Home', href: to.home }, ...trail].map(({ name, href }) => (
          <a key={href} href={href}>
            <Text>{name}</Text>
          </a>
        ))}
      </nav>
      <div class="page-title">
        <h1>
          <Text>{title}</Text>
        </h1>
        {facts && <div class="facts">{facts}</div>}
      </div>
      {children && <div class="buttons">{children}</div>}
    </div>
  );
}

interface SectionProps {
  title: string;
  count?: number;
  /** Stands at the other end of the heading's line. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, count, aside, children }: SectionProps) {
  return (
    <section class="section" aria-label={title}>
      <div class="section-head">
        <h2>
          {title} {count ? <span class="count">{count}</span> : null}
        </h2>
        {aside}
      </div>
      {children}
    </section>
  );
}
