import { isLockfile } from '../inspection/file-roles.ts';
import { groupBy } from '../lists.ts';

const GENERATED = [
  /(?:^|\/)(?:node_modules|vendor(?:ed)?|third[_-]party|Pods|\.yarn|dist|coverage|_*(?:generated|snapshots)_*)\//,
  /[.-](?:min|bundle|gen|generated|pb|g)\.\w+$|_(?:pb2|generated)\.\w+$|\.(?:map|snap|ambr|golden)$/,
];

/** Less than this of a file's patch is little more than its heading. */
const LEAST_SHARE = 1000;
/** Only this many folders of a path count, since each is a level of recursion. */
const MAX_FOLDERS = 12;

export interface Claim {
  path: string;
  /** Whether the task lists the file, and whether it was added, modified and so on. */
  kind: string;
  need: number;
}

/** Judges a file by its name alone, since the task could have changed its git attributes. */
export function isGenerated(path: string): boolean {
  return isLockfile(path) || GENERATED.some((pattern) => pattern.test(path));
}

/**
 * Shares a budget between files. Generated ones get what the others leave. Files that are alike (in kind,
 * the folder, the extension, the name but for its digits) share one part, so a flood of them cannot starve the rest.
 */
export function shareBudget<T extends Claim>(claims: readonly T[], budget: number): Map<T, number> {
  const shares = new Map<T, number>();
  const keyed = claims.map((claim) => ({ claim, keys: keysOf(claim), isLast: isGenerated(claim.path) }));

  /** Gives out up to `allowance`, and returns how much. */
  function share(members: typeof keyed, depth: number, allowance: number): number {
    const need = needOf(members);
    if (need <= allowance) {
      for (const { claim } of members) shares.set(claim, claim.need);
      return need;
    }
    const [first] = members;
    if (!first || allowance < LEAST_SHARE) return 0;
    if (members.every(({ keys }) => depth >= keys.length)) {
      shares.set(first.claim, allowance);
      return allowance;
    }
    const groups = groupBy(members, ({ keys }) => keys[depth]);
    // The smallest go first, so that what they do not need goes to the others.
    const bySize = [...groups.values()]
      .map((group) => ({ group, need: needOf(group) }))
      .sort((a, b) => a.need - b.need);
    return bySize.reduce((used, { group }, index) => {
      const left = allowance - used;
      const even = Math.floor(left / (bySize.length - index));
      return used + share(group, depth + 1, Math.min(left, Math.max(even, LEAST_SHARE)));
    }, 0);
  }

  const only = (isLast: boolean) => keyed.filter((member) => member.isLast === isLast);
  share(only(true), 0, budget - share(only(false), 0, budget));
  return shares;
}

function needOf(members: readonly { claim: Claim }[]): number {
  return members.reduce((sum, { claim }) => sum + claim.need, 0);
}

function keysOf({ path, kind }: Claim): string[] {
  const parts = path.split('/');
  const extension = /\.[^./]*$/.exec(path)?.[0] ?? '';
  const names = [...parts.slice(0, -1).slice(0, MAX_FOLDERS), extension, parts.at(-1) ?? ''];
  return [kind, ...names.flatMap((name) => [name.replace(/\d+/g, '0'), name]), path];
}
