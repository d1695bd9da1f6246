import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { isExecutable, isLink, replaceConfig } from '../../system/git/config/shared-settings.ts';
import type { Git } from '../../system/git/git.ts';
import { leavesSandbox } from '../../system/git/worktrees/sandboxed.ts';
import { oneLine } from '../../text/printable.ts';
import { clip } from '../../text/words.ts';
import type { GitChange } from '../../workflow/state.ts';
import type { KnownSetting, Look, RepositoryRecord } from './record.ts';

/** Finds, words and undoes a change of git's config, a hook or a file in `info/`. */

export type SettingChange = Omit<KnownSetting, 'hash'> & Pick<GitChange, 'before' | 'after'>;

/** What has no bearing on a commit: comments, how diffs are shown, and the agent CLIs' own ignore rules. */
const TRIVIA: Record<string, RegExp> = {
  attributes: /^#.*|^\S+(?:[ \t]+[-!]?(?:diff|linguist-)\S*)+[ \t]*$/gm,
  exclude: /^#.*|^(?:.*\/)?\.(?:claude|codex|gemini|opencode|pi)\/.*/gm,
};

export function settingChanges(before: Look['scopes'], after: Look['scopes']): SettingChange[] {
  return Object.entries(after).flatMap(([scope, settings]) => {
    const earlier = before[scope];
    if (!earlier) return [];
    const changes = new Map<string, SettingChange>();
    for (const { hash, ...setting } of earlier) changes.set(idOf(setting), { ...setting, before: hash, after: null });
    for (const { hash, ...setting } of settings)
      changes.set(idOf(setting), { before: null, ...changes.get(idOf(setting)), ...setting, after: hash });
    return [...changes.values()].filter((change) => change.before !== change.after);
  });
}

export function isTrivial({ place, before, after }: SettingChange, record: RepositoryRecord): boolean {
  const trivia = basename(dirname(place)) === 'info' ? TRIVIA[basename(place)] : undefined;
  const essence = (hash: string | null) =>
    trivia && (hash ? record.copyOf(hash)?.toString() : '')?.replace(trivia, '').split('\n').filter(Boolean).join('\n');
  return essence(before) !== undefined && essence(before) === essence(after);
}

export function describeSetting(change: SettingChange, record: RepositoryRecord, repo: string): string {
  const { kind, place, name, before, after } = change;
  const where = place.startsWith(`${repo}/`) ? relative(repo, place) : place;
  if (kind === 'file') {
    const what = before === null ? 'is new' : after === null ? 'is gone' : 'has changed';
    const copy = before && record.copyOf(before) ? ` The earlier one is kept as ${record.copyPath(before)}` : '';
    return `${where} ${what}.${copy}`;
  }
  const shown = (hash: string | null) => {
    const values = hash && record.copyOf(hash)?.toString().split('\0');
    return values ? `"${clip(oneLine(values.join('", "')), 300)}"` : hash ? 'a value that may be secret' : 'unset';
  };
  return `${name} in ${where} is now ${shown(after)}, and was ${shown(before)}.`;
}

export async function restoreSetting(git: Git, change: SettingChange, record: RepositoryRecord): Promise<void> {
  const { kind, place, name, before } = change;
  if (isInFiles(change, git.folder))
    throw new KliqueError('It is a file of your checkout, and klique writes none.', '', 1);
  if (leavesSandbox(dirname(place)))
    throw new KliqueError('Its folder is now a link that leads out of the worktree.', '', 1);
  const content = before === null ? null : record.copyOf(before);
  if (before !== null && !content) throw new KliqueError('klique keeps no copy of a secret or a large file.', '', 1);
  if (kind === 'config') return replaceConfig(git, place, name, content?.toString().split('\0') ?? []);
  // Writing through a link would change the file that it points to.
  rmSync(place, { force: true });
  if (!before || !content) return;
  mkdirSync(dirname(place), { recursive: true });
  if (isLink(before)) return symlinkSync(content, place);
  writeFileSync(place, content);
  chmodSync(place, isExecutable(before) ? 0o755 : 0o644);
}

/** It lies among the checkout's own files, so a switch of branch can change it. */
export function isInFiles({ place }: SettingChange, repo: string): boolean {
  return place.startsWith(`${repo}/`) && !place.startsWith(`${repo}/.git/`);
}

export function isOfHooks({ kind, place, name }: SettingChange): boolean {
  return kind === 'file' ? basename(dirname(place)) === 'hooks' : name === 'core.hookspath';
}

function idOf({ place, name }: Omit<KnownSetting, 'hash'>): string {
  return `${place} ${name}`;
}
