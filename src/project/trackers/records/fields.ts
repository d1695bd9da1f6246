import * as z from 'zod';
import { bullets, paragraphs } from '../../../text/words.ts';
import { keyOf, type Value } from './data.ts';

// Each message ends the sentence "... must be".
export const text = z.string('a text').nullish();
export const requiredText = z.string('a text');
/** A single value counts as a list of one. */
export const texts = z
  .union([z.array(z.string()), z.string()], 'a list of single values')
  .nullish()
  .transform((value) => [value ?? []].flat().filter(Boolean));

/** These change as the work goes on, or say nothing of it. */
const BOOKKEEPING = new Set([
  'id',
  'status',
  'passes',
  'priority',
  'dependencies',
  'dependson',
  'blockedby',
  'parentid',
  'updatedat',
  'createdat',
]);

/** A record's keys as markdown, so that an agent also gets those that klique does not know. */
export function fieldsAsText({ members = [] }: Value, without: readonly string[]): string {
  return paragraphs(
    ...members.map(({ key, value }) => {
      const written = !BOOKKEEPING.has(keyOf(key)) && !without.includes(keyOf(key)) && asText(value);
      const words = key.replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, ' ').toLowerCase();
      const label = `**${words.charAt(0).toUpperCase()}${words.slice(1)}:**`;
      return written && `${label}${value.text && !written.includes('\n') ? ' ' : '\n'}${written}`;
    }),
  );
}

/** The items of a list, or the one value, each as text. */
export function itemsAsText(value: Value | undefined): string[] {
  return (value?.items ?? (value ? [value] : [])).map(asText).filter(Boolean);
}

function asText({ text, items, members }: Value): string {
  if (members) return members.map(({ key, value }) => `${key}: ${asText(value)}`).join('\n');
  return items ? bullets(items.map(asText).filter(Boolean)) : (text ?? '').trim();
}
