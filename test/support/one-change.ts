import { testBox } from './box.ts';
import { plan } from './plans.ts';

/**
 * Runs one task in a small project. Its implementer makes `change` (null deletes a file), and leaves it there when it is
 * sent back. `prepare` gets the box before the run.
 */
export async function runChange({ files, change, verify, text = '', config = {}, env = {}, prepare = () => {} }) {
  const deletions = Object.keys(change).filter((path) => change[path] === null);
  const box = testBox({
    plan: plan(`### Task 1: Add sub\n\n${text || 'Add a function that subtracts.'}`),
    files,
    env,
    config: { verify: [verify].flat(), reviews: ['spec'], clean_check: false, ...config },
    agent: {
      'implementer 1 1': `cp -R "$BOX/change/." .; rm -f nothing ${deletions.join(' ')}; complete`,
      implementer: `report complete --summary 'It has to be so.'`,
    },
  });
  box.write('../change/README.md', 'sample\n');
  for (const [path, content] of Object.entries(change)) if (content !== null) box.write(`../change/${path}`, content);
  await prepare(box);
  const { code, stdout } = await box.klique('run', '--yes');
  const { alerts } = box.runs()[0].tasks[0];
  const rounds = box.calls().filter((call) => call.startsWith('implementer')).length;
  return { box, code, stdout, rounds, alerts: alerts.map(({ kind, level, text }) => `${kind} ${level}: ${text}`) };
}
