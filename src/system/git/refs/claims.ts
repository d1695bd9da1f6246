import { createHash } from 'node:crypto';
import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../../errors.ts';
import { entriesOf } from '../../folders.ts';

/**
 * Which run uses which branch, kept in the repository so that every KLIQUE_HOME sees it. A claim is a link to the run's
 * folder: only one process can make it, and no power cut can leave it half written.
 */

export function claimOn(common: string, branch: string): string | null {
  return targetOf(pathOf(common, branch));
}

export function allClaims(common: string): string[] {
  return entriesOf(folderOf(common)).flatMap(({ name }) => targetOf(join(folderOf(common), name)) ?? []);
}

/** Puts a claim in place of the one that was seen. False if another process was faster. */
export function replaceClaim(common: string, branch: string, seen: string | null, runFolder: string): boolean {
  mkdirSync(folderOf(common), { recursive: true });
  if (seen !== null) dropClaim(common, branch, seen);
  try {
    symlinkSync(runFolder, pathOf(common, branch));
    return true;
  } catch (error) {
    // A file system that has no links can hold no claim.
    if (hasCode(error, 'EEXIST', 'EPERM', 'ENOTSUP')) return !hasCode(error, 'EEXIST');
    throw error;
  }
}

export function dropClaim(common: string, branch: string, runFolder: string): void {
  if (claimOn(common, branch) === runFolder) rmSync(pathOf(common, branch), { force: true });
}

function targetOf(path: string): string | null {
  try {
    return readlinkSync(path);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'EINVAL')) return null;
    throw error;
  }
}

function folderOf(common: string): string {
  return join(common, 'klique', 'claims');
}

function pathOf(common: string, branch: string): string {
  return join(folderOf(common), createHash('sha256').update(branch).digest('hex').slice(0, 16));
}
