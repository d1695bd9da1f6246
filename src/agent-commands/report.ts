import { parseArgs } from 'node:util';
import { writeReport } from '../agents/inbox.ts';
import { orElse } from '../errors.ts';

interface ReportOptions {
  summary?: string;
  issue?: string[];
  note?: string[];
  unverified?: string[];
  fold?: string[];
  needs?: string[];
}

export function report(status: string, options: ReportOptions): void {
  const { summary = '', issue = [], note = [], unverified = [], fold = [], needs = [] } = options;
  writeReport(status, {
    summary,
    issues: issue,
    notes: note,
    unverified,
    ...(fold.length > 0 && { fold }),
    ...(needs.length > 0 && { needs }),
  });
  console.log(`Reported ${status}. End your turn now.`);
}

/** Returns null for arguments that need the full parser, for its help or its errors. */
export function plainReport(args: string[]): { status: string; options: ReportOptions } | null {
  const many = { type: 'string', multiple: true } as const;
  const options = {
    summary: { type: 'string' },
    issue: many,
    note: many,
    unverified: many,
    fold: many,
    needs: many,
  } as const;
  const parsed = orElse(() => parseArgs({ args, options, allowPositionals: true }), null);
  const [status, extra] = parsed?.positionals ?? [];
  return parsed && status !== undefined && extra === undefined ? { status, options: parsed.values } : null;
}
