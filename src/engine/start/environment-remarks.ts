import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { editableSources, linksInto } from '../../system/environment/editable-installs.ts';
import { type Lead, leadsInto } from '../../system/environment/worktree-environment.ts';
import type { Git } from '../../system/git/git.ts';
import { areMissing } from '../../system/git/trees/objects.ts';
import { isWithin } from '../../system/paths.ts';
import { oneLine } from '../../text/printable.ts';
import { someOf } from '../../text/words.ts';

const MAX_NAMED = 12;

/** How the shell's environment leads into the checkout, and what becomes of that in a worktree made from `commit`. */
export async function remarksOnEnvironment(git: Git, commit: string): Promise<string[]> {
  const { env, folder: checkout } = git;
  const leads = leadsInto(env, checkout);
  const missing = await uncommitted(git, commit, leads);
  const needed = outermost(missing.filter(({ isFallback }) => !isFallback));
  const fallbacks = outermost(missing.filter(({ isFallback }) => isFallback));
  const sources = editableSources(env, checkout).map((place) => place || '.');
  const links = linksInto(env, checkout);
  return [
    leads.length > 0 &&
      `Your environment leads into your checkout: ${named(leads.map(({ variable }) => variable))}. Agents, checks, set-up and hooks get the same places in the worktree instead.`,
    needed.length > 0 &&
      `  A new worktree has no ${named(needed)}. If the work needs that, have "setup" in .klique/config.json make it.`,
    fallbacks.length > 0 &&
      `  The programs in your checkout's ${named(fallbacks)} stay in use unless "setup" makes that. If they are built from this project, a check that runs them tests your checkout.`,
    sources.length > 0 &&
      `Your Python environment has an editable install of your checkout (${named(sources)}). PYTHONPATH puts the worktree's code before it.`,
    links.length > 0 &&
      `Warning: PATH or NODE_PATH holds a link into your checkout, as npm link makes: ${named(links)}. A check that uses it tests your checkout, not the task.`,
  ].filter((remark) => remark !== false);
}

/** Those that lead to something which the checkout has and the commit lacks. */
async function uncommitted(git: Git, commit: string, leads: readonly Lead[]): Promise<Lead[]> {
  const present = leads.filter(
    ({ folder, place }) => place !== '' && !place.includes('\n') && existsSync(join(folder, place)),
  );
  if (present.length === 0) return [];
  const names = present.map(({ place }) => `${commit}:${place}`);
  const missing = await areMissing(git, names);
  return present.filter((_, index) => missing[index]);
}

function outermost(leads: readonly Lead[]): string[] {
  const places = leads.map(({ place }) => place);
  return places.filter((place) => !places.some((other) => other !== place && isWithin(place, other)));
}

function named(names: readonly string[]): string {
  return oneLine(someOf([...new Set(names)], MAX_NAMED));
}
