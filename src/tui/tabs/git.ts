import { count, shortId } from '../../text/words.ts';
import { wrap } from '../frame.ts';
import { pullRequestLines } from '../pull-request.ts';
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
    const lines = [bold(branch), dim(`${count(commits.length, 'commit')} on top of ${base}`)];
    const delivery =
      selection.kind === 'task' && selection.plan.deliveries.find(({ id }) => id === selection.task.delivery);
    lines.push(...(delivery ? pullRequestLines(delivery, width) : url ? wrap(url, width) : []), '');
    for (const { commit, subject, age, stat, overrides } of commits) {
      const id = commit === own ? accent(`▸ ${shortId(commit)}`) : active(`  ${shortId(commit)}`);
      const [first, ...rest] = wrap(subject, width - INDENT.length, commit === own ? bold : plain);
      lines.push(`${id} ${first}`, ...rest.map((line) => INDENT + line));
      lines.push(...wrap(`${INDENT}${age} · ${stat || 'no change'}`, width, dim));
      for (const override of overrides) lines.push(...wrap(`${INDENT}Overridden: ${override}`, width, waiting));
    }
    return { lines };
  },

  refreshMs: (selection) => (selection.kind === 'instance' && isAtWork(selection) ? 2000 : null),
};
