import { escapeRegExp } from '../../text/regexp.ts';
import { inert } from '../forge-text.ts';
import type { BodyInput } from './input.ts';

/**
 * Agents, checks and plans name files by their whole paths on this machine. One in the checkout or a worktree becomes
 * relative, and one in a private folder loses its beginning. The markdown has been made inert already.
 */
export function withoutLocalPaths(markdown: string, { run, privateFolders }: BodyInput): string {
  const spelled = (folder: string) => `(?:${[folder, inert(`a${folder}`).slice(1)].map(escapeRegExp).join('|')})`;
  const replace = (text: string, pattern: string, mark: string) =>
    text.replace(new RegExp(`(?<![\\w.-])${pattern}(?![\\w-]|\\.\\w)`, 'g'), mark);
  const roots = `(?:${spelled(run.worktrees)}/[^/\\s\`.,;:)'"]+|${spelled(run.repo)})`;
  return privateFolders
    .filter((folder) => folder.length > 1)
    .reduce((text, folder) => replace(text, spelled(folder), '…'), replace(markdown, roots, '.'));
}
