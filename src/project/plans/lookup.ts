import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { topicOf } from '../../plan/topic.ts';
import { statsOf } from '../../system/folders.ts';
import { foldersUpFrom } from '../../system/paths.ts';
import { bullets, slug } from '../../text/words.ts';
import { findMovedPlan } from '../trackers/moved-plan.ts';
import { candidatesByFolder, type DiscoveryContext, plansAmong } from './discovery.ts';
import { GIVE_ITS_PATH } from './load.ts';
import { oneOffName, planName } from './name.ts';
import { candidatesIn, candidatesUnder, ownerByPlace, sharedCandidates } from './places.ts';

const MAX_LISTED = 20;

interface Lookup {
  /** The paths that the typed text could be, the likeliest first. */
  places: readonly [string, ...string[]];
  /** The plans that have been run. Their files may be gone. */
  known: readonly string[];
  /** The command is about a run, so a plan that has been run wins over those that have not. */
  prefersKnown?: boolean;
}

/** The plan that a person means by its path, its folder or a part of its name. With no match, the path as typed. */
export function findPlan(typed: string, { places, known, prefersKnown }: Lookup, discovery: DiscoveryContext): string {
  if (typed.trim() === '') throw new KliqueError("The plan's name is empty.", 'Give its path, or a part of its name.');
  const exact = places.find((path) => known.includes(path) || statsOf(path)?.isDirectory() === false);
  if (exact && known.includes(exact)) return exact;
  // A plan that has been moved to an archive folder keeps its run.
  if (exact) return known.find((path) => findMovedPlan(path) === exact || isOtherCase(path, exact)) ?? exact;
  const { repo, from = '' } = discovery;
  const choose = (paths: readonly string[], isMeant: (path: string) => boolean) => {
    const run = known.filter(isMeant);
    const problems: KliqueError[] = [];
    const context = { ...discovery, shallow: true, onProblem: (error: KliqueError) => problems.push(error) };
    const files = prefersKnown && run.length > 0 ? [] : [...plansAmong(paths.filter(isMeant), context)];
    if (problems[0]) throw problems[0];
    const found = [...new Set([...files.map(({ path }) => realpathSync.native(path)), ...run])];
    if (found.length > 1) throw ambiguous(typed, found, repo);
    return found[0];
  };
  const folder = places.find((path) => statsOf(path)?.isDirectory());
  const all = candidatesByFolder(discovery).flat();
  const inFolder = (place: string) =>
    choose([...new Set([...candidatesIn(place), ...all])], (path) => dirname(path) === place) ??
    choose([...new Set([...candidatesUnder(place), ...all])], (path) => dirname(dirname(path)) === place);
  const wanted = typed.toLowerCase().replace(/\/+$/, '');
  // Two packages may each have a plan of the name.
  const nearest = (isMeant: (path: string) => boolean) => {
    for (const owner of foldersUpFrom(from)) {
      const isOwn = (path: string) => owner === '' || ownerByPlace(planName(path, repo)) === owner;
      const path = choose(all, (one) => isOwn(one) && isMeant(one));
      if (path) return path;
    }
    return undefined;
  };
  const namesOf = (path: string) => {
    const file = basename(path);
    const own = /^(?:plan|plan\.local|tasks)\.md$/i.test(file) ? basename(dirname(path)) : file.replace(/\.\w+$/, '');
    return [topicOf(path), own, `${own}.md`, ...(wanted.includes('/') ? [planName(path, repo)] : [])].map((name) =>
      name.toLowerCase(),
    );
  };
  // The ending counts only if it was typed, or "m" would match every plan. So would "-".
  const hasPart = (name: string) =>
    /[\p{L}\p{N}]/u.test(wanted) &&
    (name.endsWith('.md') && !wanted.endsWith('.md') ? name.slice(0, -3) : name).includes(wanted);
  // Some plans are named by what they hold, as a prd.json is by its branch.
  const words = wanted.includes('/') ? '' : slug(wanted, '');
  const byContent = (paths: readonly string[], fits: (topic: string) => boolean) => {
    const files = words ? [...plansAmong(paths, { ...discovery, shallow: true })] : [];
    const named = files.filter(({ plan }) => fits(slug(plan.topic ?? '', '')) || slug(plan.title ?? '', '') === words);
    return choose(paths, (path) => named.some((file) => file.path === path));
  };
  // A one-off plan that happens to share a word must not make a plan's short name ambiguous.
  const byPart = () =>
    nearest((path) => !oneOffName(path) && namesOf(path).some(hasPart)) ??
    nearest((path) => namesOf(path).some(hasPart)) ??
    byContent(all, (topic) => topic === words) ??
    byContent(all, (topic) => topic.includes(words));
  // A part of a name could fit a plan of another project, so a shared one takes the whole.
  const amongShared = (paths: readonly string[]) =>
    choose(paths, (path) => namesOf(path).includes(wanted)) ?? byContent(paths, (topic) => topic === words);
  const found =
    (folder && inFolder(folder)) ??
    nearest((path) => namesOf(path).includes(wanted)) ??
    (folder && wanted.includes('/') ? undefined : byPart()) ??
    (wanted.includes('/') ? undefined : amongShared(sharedCandidates(discovery.userHome)));
  if (found) return found;
  if (folder) throw new KliqueError(`There is no plan with tasks in ${planName(folder, repo) || '.'}/.`, GIVE_ITS_PATH);
  const moved = places.map(findMovedPlan).find((path) => path !== null);
  const cure = 'Give that path to use it all the same.';
  if (moved) throw new KliqueError(`${typed} has been put away as ${planName(moved, repo)}.`, cure);
  return places[0];
}

function ambiguous(typed: string, paths: string[], repo: string): KliqueError {
  const names = paths.map((path) => planName(path, repo));
  const rest = names.length > MAX_LISTED ? `\n  and ${names.length - MAX_LISTED} more` : '';
  return new KliqueError(
    `"${typed}" fits ${names.length} plans:\n${bullets(names.slice(0, MAX_LISTED), '  ')}${rest}`,
    'Give more of the name, or the path.',
  );
}

/** Whether two spellings name one file, as they may on macOS. */
function isOtherCase(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase() && statsOf(a) !== null && statsOf(a)?.ino === statsOf(b)?.ino;
}
