import { oneLine, said } from '../text/printable.ts';
import { clip, count } from '../text/words.ts';
import type { Alert, CheckResult, TestCounts } from '../workflow/state.ts';
import { listed } from './terms.ts';

// The words for alerts, and for the tests that a check ran.

const MAX_REASON = 600;

/** One line, as in `tests_weakened (back): TEXT The implementer says: “REASON”`. */
export function describeAlert({ kind, level, text, reason, is_accepted: isAccepted }: Alert): string {
  const excuse = reason ? ` The implementer says: ${said(clip(reason, MAX_REASON))}` : '';
  return `${kind} (${level}${isAccepted ? ', accepted by the person' : ''}): ${oneLine(text)}${excuse}`;
}

export function alertList(alerts: readonly Alert[], heading = 'Alerts'): string {
  return listed(heading, alerts.map(describeAlert));
}

/** As in "12 tests passed, 1 skipped; 10 passed on the base". Null for a check that is no test command. */
export function describeTests({ tests }: Pick<CheckResult, 'tests'>): string | null {
  if (!tests) return null;
  if (tests === 'unknown') return 'klique cannot tell which tests ran';
  const { base, lost, has_names: hasNames } = tests;
  const parts = [
    describeCounts(tests),
    base && `${base.passed} passed on the base`,
    lost?.count &&
      `${lost.count} lost${lost.count > 3 ? '' : `: ${lost.names.map((name) => clip(name, 80)).join(', ')}`}`,
    !hasNames && 'klique cannot tell their names',
  ];
  return parts.filter(Boolean).join('; ');
}

function describeCounts({ passed, failed, skipped }: TestCounts): string {
  if (passed + failed + skipped === 0) return 'no tests ran';
  const others = [failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`];
  return [`${count(passed, 'test')} passed`, ...others.filter(Boolean)].join(', ');
}
