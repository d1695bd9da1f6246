import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { titleFromText } from '../../plan/title.ts';
import { planName } from '../../project/plans/name.ts';
import type { OneOffRequest } from '../../project/plans/one-off.ts';
import { removeOneOffPlan, writeOneOffPlan } from '../../store/one-off-plans.ts';
import { oneLine, printable } from '../../text/printable.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { clip, paragraphs } from '../../text/words.ts';
import { wasAsked } from '../../workflow/queries.ts';
import type { Flags } from '../../workflow/state.ts';
import { askEngine } from '../connection/connection.ts';
import { requireEnv } from '../context.ts';
import type { Project } from '../project.ts';

/** In characters. The longest issue that GitHub takes fits, with its title. */
const MAX_TEXT = 70_000;
const ISSUE = /^(?:#?(\d{1,9})|(https?:\/\/\S+\/(?:issues|pulls?)\/(\d{1,9}))(?:[/?#]\S*)?)$/;
/** Unicode's tag characters spell text that a model reads and a terminal does not show. */
const TAGS = /[\u{e0000}-\u{e007f}]/gu;

export type DoSource = { text: string } | { issue: string };

/** The one-off plan for a `klique do`: that of an unfinished run which was asked the same, or else a new one. */
export async function prepareDo(project: Project, source: DoSource, flags: Flags) {
  const request = await requestOf(project, source, flags);
  const earlier = project
    .refresh()
    .unfinishedRuns()
    .findLast(({ run }) => wasAsked(run, request));
  const plan = earlier?.plan ?? writeOneOffPlan(project.home, project.repo, request);
  return { plan, name: planName(plan, project.repo), isNew: !earlier };
}

/** A one-off plan is kept only for a run, so a dry run or a refusal leaves none. */
export function dropUnusedPlan(project: Project, plan: string): void {
  if (project.runsOfFile(plan).length === 0) removeOneOffPlan(plan);
}

async function requestOf(project: Project, source: DoSource, flags: Flags): Promise<OneOffRequest> {
  if ('issue' in source) return readIssue(project, source.issue, flags);
  const text = usable(source.text, 'The text');
  if (text === '')
    throw new KliqueError('There is no text to work from.', 'Say what to do: klique do "fix the typo in README.md"');
  // An agent could do nothing with a bare reference.
  if (ISSUE.test(text)) return readIssue(project, text, flags);
  // A plan would be built as one task, without its checks.
  if (/\.(?:md|markdown)$/i.test(text) && existsSync(resolve(project.folder, text))) {
    const path = shellQuote(text);
    throw new KliqueError(
      `${oneLine(text)} is a file, and says nothing about what to do with it.`,
      `To build it as a plan: klique run ${path}\nTo take its text as one task: klique do - < ${path}`,
    );
  }
  // The title is published, in the branch's name and the commit.
  const title = titleFromText(text.replaceAll(`${project.repo}/`, '').replaceAll(`${homedir()}/`, '~/'));
  return { kind: 'do', title, text };
}

async function readIssue(project: Project, typed: string, { base, yes }: Flags): Promise<OneOffRequest> {
  const [, bare, address = null, inAddress] = ISSUE.exec(typed.trim()) ?? [];
  const number = Number(bare ?? inAddress ?? 0);
  if (number === 0)
    throw new KliqueError(
      `"${clip(oneLine(typed), 80)}" names no issue.`,
      "Give its number, as 12 or '#12', or its URL.",
    );
  const request = { repo: project.repo, number, url: address, base: base ?? null, yes: yes ?? false };
  const { title, body, url, author } = await askEngine(project, 'readIssue', { ...request, env: requireEnv(project) });
  const visible = (text: string) => text.replace(TAGS, (tag) => `\\u{${tag.codePointAt(0)?.toString(16)}}`);
  return {
    kind: 'do',
    title: titleFromText(visible(title)) || `Issue ${number}`,
    text: visible(usable(paragraphs(oneLine(title), body), `Issue ${number}`)),
    issue: { number, url: oneLine(url), author: oneLine(author) },
  };
}

function usable(text: string, name: string): string {
  if (text.length <= MAX_TEXT) return printable(text).trim();
  throw new KliqueError(
    `${name} is over the limit of ${MAX_TEXT.toLocaleString('en')} characters for one task.`,
    'Shorten it, or save it to a file and have it made into a plan: klique plan new --from FILE',
  );
}
