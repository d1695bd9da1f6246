import type { Follower } from '../../client/views/index.ts';
import { hasTerminal } from '../ask.ts';
import type { Ending } from './ending.ts';
import { followPiped } from './piped.ts';

export interface FollowOptions {
  detach?: boolean;
  json?: boolean;
}

/** Follows a run on the terminal, or as lines when there is none or JSON is wanted. Gives the exit code. */
export async function followToEnd(
  follower: Follower,
  { detach = false, json = false }: FollowOptions,
  ending: Ending,
): Promise<number> {
  if (!hasTerminal() || json) return followPiped(follower, { json, detach, ending });
  return (await import('./terminal.ts')).followOnTerminal(follower, detach, ending);
}
