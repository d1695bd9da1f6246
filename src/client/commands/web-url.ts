import { loadWebUrl } from '../../project/config/load.ts';
import type { Context } from '../context.ts';

export function readWebUrl({ home }: Context): string | null {
  return loadWebUrl(home.folder);
}
