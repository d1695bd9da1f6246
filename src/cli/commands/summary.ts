import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { KliqueError, messageOf } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { plain, print, printJson } from '../output.ts';
import { PAGE_START, summaryPage } from '../summary/page.ts';
import { summaryText } from '../summary/text.ts';

export async function summary(
  typed: string | undefined,
  { json, html, attempts }: { json?: boolean; attempts?: boolean; html?: string },
): Promise<void> {
  const facts = await client.summary(typed);
  if (html !== undefined) writePage(resolve(html), summaryPage(facts, attempts));
  if (json) printJson(facts, 2);
  else
    print(html === undefined ? summaryText(facts, attempts) : plain(`${facts.verdict.text}\nWrote ${resolve(html)}`));
}

function writePage(path: string, page: string): void {
  try {
    // `klique summary --html PLAN` is an easy slip, and must not cost the plan.
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size > 0 && !readFileSync(path, 'utf8').startsWith(PAGE_START))
      throw new Error('it holds something other than a summary, and is left as it is');
    writeFileSync(path, page);
  } catch (error) {
    const cure = 'Give --html a new file in a folder that you can write to, such as summary.html.';
    throw new KliqueError(`The page cannot be written to ${path}: ${messageOf(error)}.`, cure);
  }
}
