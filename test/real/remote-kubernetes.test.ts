import { expect, test } from 'vitest';
import { branchOf, sections, TASKS_JSON } from '../support/deliveries.ts';
import { PLAN, sandbox } from '../support/sandbox.ts';
import { SHELL_LIBRARY, scriptedAgent } from '../support/scripted-agent.ts';
import { useCluster } from './support/cluster/namespace.ts';

const namespaceFor = useCluster();

/** The scripted agent comes with the repository, and learns from the Secret where to keep its records on the volume. */
async function setUp({ plan, agent = {}, files = {}, host = {}, config = {} }) {
  const prelude = `mkdir -p "$BOX/marks" "$BOX/briefs"\n${SHELL_LIBRARY}`;
  const script = scriptedAgent(agent).replace('. "$BOX/library.sh"', () => prelude);
  const box = sandbox({ plan, files: { 'agent.sh': script, ...files } });
  const namespace = await namespaceFor(box);
  await namespace.kubectl('create secret generic logins --from-literal BOX=/klique/box');
  const configure = (settings) => {
    const farm = namespace.host({ secret: 'logins', ...host, ...settings });
    box.configure({ default_program: 'sh agent.sh', reviews: ['combined'], hosts: { farm }, ...config });
  };
  configure({});
  const calls = async () => (await namespace.onVolumes('cat box/calls 2>/dev/null; true')).sort();
  const untilCalls = (...wanted) =>
    namespace.until(`the calls ${wanted}`, async () => `${await calls()}` === `${wanted}`);
  const mark = (name) => namespace.onVolumes(`touch box/marks/${name}`);
  const untilStatus = (what, holds) =>
    namespace.until(what, async () => {
      const status = await box.status();
      return holds(status) && status;
    });
  const untilQuestion = async (kind) =>
    (await untilStatus(`a ${kind} question`, ({ questions }) => questions[0]?.kind === kind)).questions[0];
  const untilFinished = () => untilStatus('the end', ({ plans }) => plans.every(({ mode }) => mode === 'finished'));
  return { box, namespace, configure, calls, untilCalls, mark, untilStatus, untilQuestion, untilFinished };
}

const tracked = (...blockers) => ({
  [TASKS_JSON]: JSON.stringify({
    planPath: PLAN,
    prs: blockers.map((blockedBy, index) => ({ id: index + 1, status: 'pending', blockedBy })),
  }),
});

const GATED = { task_gate_mode: 'gated', after_pr: 'continue' };
const EACH_STAGE_ONCE = 'implementer 1\nreviewer 1\nimplementer 2\nreviewer 2';

/** Runs a plan of two sections as far as the gate of its first task. */
async function untilFirstGate({ box, untilQuestion }, ...flags) {
  const { stdout } = await box.expectExit(3, 'run', '--on', 'farm', ...flags);
  expect(stdout).toMatch(/It runs on farm \(a Job of localhost\/klique-test:1 in the namespace team-\d+ of person/);
  await box.answer('yes');
  await untilQuestion('branch');
  await box.answer('yes');
  return untilQuestion('task_gate');
}

test('two sections with a gate run to their branches through a cut connection', async () => {
  const far = await setUp({
    plan: sections(1, 1),
    config: GATED,
    agent: { 'implementer 2': 'await go; work; complete' },
  });
  const { box, namespace } = far;
  await untilFirstGate(far);
  expect((await box.expectExit(0, 'diff')).stdout).toContain('+task 1, attempt 1');
  await box.answer('yes');
  await far.untilQuestion('branch');
  await box.answer('yes');
  await far.untilCalls('implementer 1\nreviewer 1\nimplementer 2');

  namespace.line.cut();
  await far.untilStatus('word of the outage', ({ plans }) => plans[0].far.unreachable?.problem.includes('refused'));
  await far.mark('go');
  await far.untilCalls(EACH_STAGE_ONCE);
  await namespace.line.mend();
  await far.untilQuestion('task_gate');
  await box.answer('yes');
  await far.untilFinished();

  expect(box.commits(branchOf(1))).toEqual(['feat: part 1']);
  expect(box.commits(branchOf(2))).toEqual(['feat: part 1', 'feat: part 2']);
  expect(await far.calls()).toEqual([EACH_STAGE_ONCE]);
});
