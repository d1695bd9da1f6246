import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { KliqueError, messageOf } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { plain, print, printJson } from '../output.ts';
import { allRunsPage } from '../summary/all-runs-page.ts';
import { allRunsText } from '../summary/all-runs-text.ts';
import { PAGE_START, summaryPage } from '../summary/page.ts';
import { summaryText } from '../summary/text.ts';

interface Options {
  all?: boolean;
  attempts?: boolean;
  json?: boolean;
  html?: string;
}

export async function summary(typed: string | undefined, { all, attempts, json, html }: Options): Promise<void> {
  const { facts, text, page } = await (all ? ofAll(typed) : ofOne(typed, attempts));
  if (html !== undefined) writePage(resolve(html), page());
  if (json) printJson(facts, 2);
  else print(html === undefined ? text() : plain(`${facts.verdict.text}\nWrote ${resolve(html)}`));
}

async function ofOne(typed: string | undefined, hasAttempts = false) {
  const facts = await client.summary(typed);
  return { facts, text: () => summaryText(facts, hasAttempts), page: () => summaryPage(facts, hasAttempts) };
}

async function ofAll(typed: string | undefined) {
  if (typed !== undefined) throw new KliqueError(`--all shows every run, and ${typed} is one.`, 'Give one of the two.');
  const facts = await client.summaryOfAll();
  return { facts, text: () => allRunsText(facts), page: () => allRunsPage(facts) };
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
