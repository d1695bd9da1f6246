import { readlinkSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { entriesOf } from '../folders.ts';
import { copyLogin, OWN_FOLDER } from './logins.ts';
import { accessAround } from './nesting.ts';
import { each, made } from './path-rules.ts';
import type { Rule, StateFolder } from './sandbox.ts';

export function stateRules({ path, kept, fresh, shown = [], links = {}, logins = [] }: StateFolder): Rule[] {
  const root = realpathSync.native(made(path));
  const at = (name: string) => resolve(root, name);
  for (const name of kept.filter((one) => one.endsWith('/'))) made(at(name));
  const named = fresh.flatMap((name) => (typeof name === 'string' ? name : []));
  const matched = entriesOf(root).filter(({ name }) => fresh.some((one) => typeof one !== 'string' && one.test(name)));
  const link = (name: string, target: string): Rule => ({ path: at(name), access: 'read', link: target });
  // The person may have a link for a fresh folder, which leaves the names in it no way to where they really are.
  const reachable = (access: Rule['access']) => (name: string) => {
    const [rule] = each(access, [at(name)]);
    return rule ? [rule, ...(rule.path === at(name) ? [] : [link(name, rule.path)])] : [];
  };
  return [
    ...each('state', [path]),
    ...[`${OWN_FOLDER}/`, ...named, ...matched.map(({ name }) => name)].map(
      (name): Rule => ({ path: at(name), access: 'fresh', ...(name.endsWith('/') && { isFolder: true }) }),
    ),
    ...shown.flatMap(reachable('read')),
    ...kept.flatMap(reachable('write')),
    ...Object.entries(links).map(([name, target]) => link(name, at(target))),
    ...logins.flatMap((name) => {
      const copy = copyLogin(at(name));
      return copy ? [...each('write', [dirname(copy)]), link(name, copy)] : [];
    }),
  ];
}

/** For a folder that is made anew from its entries. */
export function entryRules(folder: string): Rule[] {
  return entriesOf(folder).flatMap((entry): Rule[] => {
    const path = join(folder, entry.name);
    // Another program's lock would never be seen to go.
    if (entry.name.endsWith('.lock')) return [];
    return [{ path, access: 'read', ...(entry.isSymbolicLink() && { link: readlinkSync(path) }) }];
  });
}

/**
 * For a tool that can put an empty folder in the place of each state folder, but makes no links. Gives the rules with
 * those for each entry, and the links that have to be made in the empty folders.
 */
export function withStateEntries(given: readonly Rule[]): { rules: Rule[]; links: Rule[] } {
  const entries = given.flatMap(({ path, access }) => (access === 'state' ? entryRules(path) : []));
  const all = [...new Map([...entries, ...given].map((rule) => [rule.path, rule])).values()]
    .filter(({ access }) => access !== 'fresh')
    .sort((a, b) => a.path.length - b.path.length);
  const links = all.filter(({ path, link }) => link && accessAround(all, path) === 'state');
  return { rules: all.filter((rule) => !links.includes(rule)), links };
}
