import { hasCode, KliqueError, messageOf } from '../errors.ts';

/** `klique -C FOLDER`. */
export function enterFolder(folder: string): void {
  try {
    process.chdir(folder);
  } catch (error) {
    const why = hasCode(error, 'ENOENT', 'ENOTDIR') ? 'there is no such folder' : messageOf(error);
    throw new KliqueError(`klique cannot work in ${folder}: ${why}.`, 'Give -C a folder of your repository.');
  }
}
