import type { CleanItem, CleanScope } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { formatSize } from '../../text/bytes.ts';
import { oneLine } from '../../text/printable.ts';
import { count } from '../../text/words.ts';
import { agrees, hasTerminal } from '../ask.ts';
import { bold, dim, plain, print, printJson, yellow } from '../output.ts';

interface Options {
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
  all?: boolean;
  gone?: boolean;
  olderThan: string;
  savedOlderThan?: string;
}

const KINDS: Record<CleanItem['kind'], string> = {
  worktree: 'worktree',
  instance: 'instance',
  pin: 'pin',
  run: 'run folder',
  saved: 'saved work',
  far: 'far run',
};
const SCOPES = {
  here: { owner: "This repository's work takes", flag: '' },
  all: { owner: 'klique takes', flag: ' --all' },
  gone: { owner: 'The runs of deleted checkouts take', flag: ' --gone' },
};
const MAX_SAVED_SHOWN = 5;
const MAX_IGNORED_SHOWN = 12;

export async function clean(options: Options): Promise<void> {
  const { gone = false, all = gone, olderThan, savedOlderThan } = options;
  const ages = {
    run_days: parseDays('--older-than', olderThan),
    saved_days: savedOlderThan === undefined ? null : parseDays('--saved-older-than', savedOlderThan),
  };
  const scope = { ...ages, is_gone: gone, repo: all ? null : await client.repo() };
  await (options.json ? asJson : asText)(scope, { ...options, all });
}

function parseDays(flag: string, typed: string): number {
  if (/^\d{1,6}(\.\d+)?d?$/.test(typed)) return Number.parseFloat(typed);
  throw new KliqueError(`${flag} takes a number of days, not "${typed}".`, `For example: ${flag} 30`);
}

async function asJson(scope: CleanScope, { yes, dryRun }: Options): Promise<void> {
  const { home, items } = await client.surveyDisk(scope);
  const results = [];
  for (const item of items) {
    const isTried = Boolean(yes) && !dryRun && canGo(item);
    const result = isTried ? await client.clean(scope, item) : item;
    if (isTried && !canGo(result)) process.exitCode = 1;
    results.push({ ...result, removed: isTried && canGo(result) });
  }
  const freed = bytesOf(results.filter(({ removed }) => removed));
  printJson({ home, bytes: bytesOf(items), freed, items: results }, 2);
}

async function asText(scope: CleanScope, { yes, dryRun, all = false }: Options): Promise<void> {
  const { home, items } = await client.surveyDisk(scope);
  const going = items.filter(canGo);
  const { owner, flag } = SCOPES[scope.is_gone ? 'gone' : all ? 'all' : 'here'];
  print(plain(`${owner} ${formatSize(bytesOf(items))} in ${home}.`));
  showStaying(items, all);
  if (going.length === 0)
    return print(`\nNothing to remove.${all ? '' : ' --all looks at your other repositories too.'}`);
  print(bold('\nCan go') + plain(' (no branch is removed):'));
  for (const item of going) show(item, all);
  print('');
  const offer = `${count(going.length, 'item')}, ${formatSize(bytesOf(going))}`;
  if (dryRun) return print(`Would remove ${offer}.`);
  if (!yes && !(hasTerminal() && (await agrees(`Remove ${offer}?`)))) {
    print(`Nothing was removed.${hasTerminal() ? '' : ` klique clean${flag} --yes removes ${offer}.`}`);
    process.exitCode = 1;
    return;
  }

  const removed: CleanItem[] = [];
  for (const item of going) {
    const result = await client.clean(scope, item);
    const name = `${KINDS[item.kind]} ${oneLine(item.label)}`;
    const news = result.notes.filter((note) => !item.notes.includes(note));
    if (canGo(result)) removed.push(result);
    else print(yellow(`The ${name} stays after all: ${result.stays}`));
    if (canGo(result) && news.length > 0) print(plain(`Removed the ${name}. ${news.join(' ')}`));
  }
  print(`Removed ${count(removed.length, 'item')}, ${formatSize(bytesOf(removed))}.`);
  if (removed.length < going.length) process.exitCode = 1;
}

function showStaying(items: readonly CleanItem[], withRepo: boolean): void {
  const staying = items.filter((item) => !canGo(item));
  const saved = staying.filter(({ kind }) => kind === 'saved');
  const hidden = saved.slice(MAX_SAVED_SHOWN);
  if (staying.length > 0) print(bold('\nStays:'));
  for (const item of staying) if (!hidden.includes(item)) show(item, withRepo);
  if (hidden.length > 0) print(dim(`  and ${hidden.length} more of saved work, which klique recover lists`));
}

function show({ kind, label, repo, bytes, stays, notes, ignored }: CleanItem, withRepo: boolean): void {
  const head = `  ${KINDS[kind].padEnd(10)} ${(bytes > 0 ? formatSize(bytes) : '').padStart(7)}  `;
  const detail = (text: string) => ' '.repeat(head.length) + oneLine(text);
  print(plain(head + oneLine(label)) + dim(withRepo && repo ? `  in ${oneLine(repo)}` : ''));
  for (const text of stays ? [stays] : notes) print(dim(detail(text)));
  if (ignored.length === 0) return;
  // A single file, such as .env, is likelier to be missed than a folder of build output.
  const names = ignored.toSorted((a, b) => Number(a.endsWith('/')) - Number(b.endsWith('/')));
  const rest = names.length - MAX_IGNORED_SHOWN;
  const list = names.slice(0, MAX_IGNORED_SHOWN).join(', ') + (rest > 0 ? ` and ${rest} more (--json has all)` : '');
  print(yellow(detail(`Ignored files go unsaved: ${list}`)));
}

function canGo({ stays }: CleanItem): boolean {
  return stays === null;
}

function bytesOf(items: readonly CleanItem[]): number {
  return items.reduce((sum, { bytes }) => sum + bytes, 0);
}
