import { writeReport } from '../../api/agent.ts';

interface ReportOptions {
  summary?: string;
  issue?: string[];
  note?: string[];
  unverified?: string[];
}

export function report(status: string, { summary = '', issue = [], note = [], unverified = [] }: ReportOptions): void {
  writeReport(status, { summary, issues: issue, notes: note, unverified });
  console.log(`Reported ${status}. End your turn now.`);
}
