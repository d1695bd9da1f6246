import { isWithin } from '../paths.ts';
import type { Rule } from './sandbox.ts';

/** The access that a path would have without a rule of its own. `rules` has parents first. */
export function accessAround(rules: readonly Rule[], path: string): Rule['access'] {
  return rules.findLast((rule) => rule.path !== path && isWithin(path, rule.path))?.access ?? 'read';
}

/** Leaves out the rules that change nothing, since each one costs a mount. */
export function withoutRepeats(rules: readonly Rule[]): Rule[] {
  return rules.filter(({ path, access, link, content, isPinned }) => {
    const around = accessAround(rules, path);
    const isEmpty = around === 'hide' || around === 'private';
    if (link) return isEmpty || around === 'state';
    if (access === 'hide') return content !== undefined || around !== 'hide';
    return access !== around || Boolean(isPinned) || access === 'state';
  });
}
