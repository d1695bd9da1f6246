import { filtersInUse, isSetUp } from '../../system/git/filters/guard.ts';
import type { Git } from '../../system/git/git.ts';
import { clip, indent } from '../../text/words.ts';
import { type Finding, ok, problem, warning } from './finding.ts';
import { probe } from './probe.ts';

const SMUDGE_MS = 10_000;
/** The command that sets a filter up in a clone, by the start of the filter's name. */
const SET_UP = { 'git-crypt': 'git-crypt unlock', crypt: 'transcrypt', lfs: 'git lfs install' };

/** The filters that the repository's files go through, such as git-crypt's. With `mayRun`, each is tried on one file. */
export async function checkFilters(git: Git, mayRun: boolean): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, path] of await filtersInUse(git)) {
    const known = Object.entries(SET_UP).find(([start]) => name.startsWith(start))?.[1];
    const setUp = known
      ? `Run: ${known}`
      : `Set filter.${name}.clean and .smudge in git's config, as the project says.`;
    const report = (await git.config(`filter.${name}.required`, 'bool')) === 'true' ? problem : warning;
    if (!(await isSetUp(git, name))) {
      const text = `${path} goes through the filter "${name}", which is locked or not set up here. Agents would see such files as they are stored, and what they write to one would be committed unfiltered.`;
      findings.push(report('filters', text, setUp));
    } else if (mayRun) {
      const failure = await tryFilter(git, path);
      const text = `The filter "${name}" fails on ${path}, so a new worktree cannot get that file:\n${failure}`;
      const cure = `See that its program is installed and has its key. ${setUp}`;
      findings.push(failure === null ? ok('filters', `${name} works`) : report('filters', text, cure));
    }
  }
  return findings;
}

async function tryFilter({ folder, env }: Git, path: string): Promise<string | null> {
  // What the filter prints may be a secret in the clear.
  const argv = ['/bin/sh', '-c', 'git cat-file --filters ":0:$1" >/dev/null', 'sh', path];
  const { isOk, timedOut, output } = await probe(argv, folder, { ...env, LC_ALL: 'C' }, SMUDGE_MS);
  // git goes on past the failure of a filter that is not required.
  if (isOk && !/^error: /m.test(output)) return null;
  return indent(timedOut ? 'It did not finish in time.' : clip(output.split('\n')[0] ?? '', 200));
}
