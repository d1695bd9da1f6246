import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Scratch } from './scratch.mjs';

const TASKS = 10;

/** Odd tasks add a test file, and even ones add a test to the file that is there. */
const AGENT = `#!/bin/sh
echo "exports.part$KLIQUE_TASK = () => $KLIQUE_TASK;" >> parts.js
file=test/parts.test.js
[ $((KLIQUE_TASK % 2)) = 0 ] || file=test/part-$KLIQUE_TASK.test.js
echo "require('node:test').test('part $KLIQUE_TASK', () => require('../parts.js').part$KLIQUE_TASK());" >> $file
echo '{"status": "complete"}' > "$KLIQUE_REPORT"
`;

/** Counts the runs of the test command in a plan whose tasks only add code and tests, with the alerts off and on. */
export function testRuns() {
  const [without = 0, withAlerts = 0] = [{ tests_weakened: 'off', proves_nothing: 'off' }, {}].map(countRuns);
  const name = `more test runs a task, for alerts (${withAlerts} to ${without}, in ${TASKS} tasks)`;
  return [{ name, value: (withAlerts - without) / TASKS, unit: 'run', most: 1 }];
}

/** @param {object} alerts */
function countRuns(alerts) {
  const plan = Array.from({ length: TASKS }, (_, index) => `### Task ${index + 1}: Part ${index + 1}\n\nAdd it.\n`);
  const scratch = new Scratch({
    'docs/plans/parts.md': plan.join('\n'),
    'parts.js': '',
    'test/parts.test.js': "require('node:test').test('loads', () => require('../parts.js'));\n",
  });
  try {
    scratch.write('bin/agent', AGENT);
    const verify = ['echo >> "$HOME/runs"; node --test'];
    scratch.write(
      'k/config.json',
      JSON.stringify({ default_program: 'agent', reviews: [], final_review: false, verify, alerts }),
    );
    scratch.run('klique', 'run', '--yes');
    return readFileSync(join(scratch.root, 'runs'), 'utf8').length;
  } finally {
    scratch.remove();
  }
}
