import type { Tone } from '../parts/badge.tsx';
import { Section } from '../parts/page.tsx';
import { Prose } from '../parts/text.tsx';

/** A section of sentences, or nothing if there are none. */
export function Listed({ title, items, tone }: { title: string; items: string[]; tone?: Tone }) {
  if (items.length === 0) return null;
  return (
    <Section title={title} count={items.length}>
      <ul class={tone ? `card rows toned tone-${tone}` : 'card rows'}>
        {items.map((item) => (
          <li>
            <Prose>{item}</Prose>
          </li>
        ))}
      </ul>
    </Section>
  );
}
