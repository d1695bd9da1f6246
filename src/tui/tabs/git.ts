import { count, shortId } from '../../text/words.ts';
import { wrap } from '../frame.ts';
import { isAtWork } from '../selection.ts';
import { accent, active, bold, dim, plain, waiting } from '../theme.ts';
import type { Tab } from './tab.ts';

const INDENT = ' '.repeat(10);

export const gitTab: Tab = {
  name: 'Git',

  async load(selection, { width }) {
    const found = await selection.client.commits(selection.ref);
    if (!found) return { lines: [dim('There is no branch yet.')] };
    const { branch, base, url, commits } = found;
    const own = selection.kind === 'task' ? selection.task.commit : null;
    const entries = commits.flatMap(({ commit, subject: title, age, stat, overrides }) => [
      ...wrap(title, width - INDENT.length, commit === own ? bold : plain).map((line, row) =>
        row > 0
          ? INDENT + line
          : `${commit === own ? accent(`▸ ${shortId(commit)}`) : active(`  ${shortId(commit)}`)} ${line}`,
      ),
      ...wrap(`${INDENT}${age} · ${stat || 'no change'}`, width, dim),
      ...overrides.flatMap((override) => wrap(`${INDENT}Overridden: ${override}`, width, waiting)),
    ]);
    return {
      lines: [
        bold(branch),
        dim(`${count(commits.length, 'commit')} on top of ${base}`),
        ...(url ? wrap(url, width) : []),
        '',
        ...entries,
      ],
    };
  },

  refreshMs: (selection) => (selection.kind === 'instance' && isAtWork(selection) ? 2000 : null),
};
