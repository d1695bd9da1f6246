import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { blankTask, type OneOff, type Plan } from '../../plan/model.ts';
import { oneLine, printable } from '../../text/printable.ts';
import type { Run } from '../../workflow/state.ts';
import { FrontMatter } from '../trackers/editing/front-matter.ts';
import type { Source } from '../trackers/tracker.ts';

// The file of a one-off plan: front matter, and then the text of its one task, in which nothing is looked for.

export const ONE_OFF_FORMAT = 'one-off';

/** What a one-off plan is made from. */
export interface OneOffRequest extends OneOff {
  title: string;
}

const Head = z.object({
  kind: z.enum(['do', 'review']),
  title: z.string(),
  issue: z.coerce.number().int().positive().nullable(),
  url: z.string().nullable(),
  author: z.string().nullable(),
});

export function oneOffText({ kind, title, text, issue }: OneOffRequest): string {
  const words = { title, ...(issue && { url: issue.url, author: issue.author }) };
  const lines = Object.entries(words).map(([key, value]) => `${key}: ${JSON.stringify(oneLine(value))}`);
  const head = [`format: ${ONE_OFF_FORMAT}`, `kind: ${kind}`, ...(issue ? [`issue: ${issue.number}`] : []), ...lines];
  return `---\n${head.join('\n')}\n---\n${printable(text)}\n`;
}

export function readOneOff({ name, text }: Pick<Source, 'name' | 'text'>): Plan {
  const { fields, body } = new FrontMatter(name, text);
  const head = Head.safeParse(Object.fromEntries(Object.keys(Head.shape).map((key) => [key, fields.text(key)])));
  if (!head.success) {
    const key = String(head.error.issues[0]?.path[0]);
    throw new KliqueError(
      `${name}:${fields.lineOf(key)}: "${key}" is missing or wrong.`,
      'Undo the change to that line.',
    );
  }
  const { kind, title, issue, url, author } = head.data;
  const own = body.replace(/^\s*\n/, '').trimEnd();
  const task = { id: '1', address: '1', title, line: 1, group: null, done: false };
  return {
    title,
    goal: null,
    header: '',
    closing: '',
    format: null,
    topic: null,
    waitsFor: [],
    groups: [],
    tasks: [blankTask({ ...task, text: `### Task 1: ${title}\n\n${own}` })],
    documents: [],
    warnings: [],
    oneOff: { kind, text: own, ...(issue && { issue: { number: issue, url: url ?? '', author: author ?? '' } }) },
  };
}

/** What the run of a `klique do` keeps, to show it before the start. */
export function askedIn({ oneOff }: Plan): Pick<Run, 'asked'> {
  if (oneOff?.kind !== 'do') return {};
  const { kind: _, ...asked } = oneOff;
  return { asked };
}
