import { expect, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';
import { branchOf, sections, tasksJson } from '../support/deliveries.ts';
import { planOf, task } from '../support/plans.ts';
import { SHELL_LIBRARY, scriptedAgent } from '../support/scripted-agent.ts';
import { useCluster } from './support/cluster/namespace.ts';

const namespaceFor = useCluster();

/** The scripted agent comes with the repository, and learns from the Secret where to keep its records on the volume. */
async function setUp({ plan, agent = {}, files = {}, host = {}, config = {} }) {
  const prelude = `mkdir -p "$BOX/marks" "$BOX/briefs"\n${SHELL_LIBRARY}`;
  const script = scriptedAgent(agent).replace('. "$BOX/library.sh"', () => prelude);
  const box = testBox({ plan, files: { 'agent.sh': script, ...files } });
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

test.each([[[]], [['--headless']]])(
  'they also run through deleted pods, with nobody connected, with %j',
  async (flags) => {
    const agent = { 'reviewer 2 1': 'hang' };
    const far = await setUp({ plan: sections(1, 1), config: GATED, agent });
    const { box, namespace } = far;
    const losePod = async () => {
      const [lost] = await namespace.runningPods();
      await namespace.kubectl(`delete pod ${lost}`);
      await namespace.until('another pod', async () => (await namespace.runningPods()).length === 1);
    };
    const gate = await untilFirstGate(far, ...flags);
    await losePod();
    await box.answer(gate.id, 'yes');
    await far.untilQuestion('branch');
    await box.answer('yes');
    await far.untilCalls(EACH_STAGE_ONCE);

    await box.expectExit(0, 'engine', 'stop');
    namespace.line.cut();
    await losePod();
    // Only the stage that was cut short starts again.
    await far.untilCalls(`${EACH_STAGE_ONCE}\nreviewer 2`);
    await namespace.line.mend();
    await far.untilQuestion('task_gate');
    await box.answer('yes');
    await far.untilFinished();

    expect(box.commits(branchOf(2))).toEqual(['feat: part 1', 'feat: part 2']);
    expect(box.git('show', `${branchOf(2)}:task-2.txt`)).toBe('task 2, attempt 1');
    expect(await far.calls()).toEqual([`${EACH_STAGE_ONCE}\nreviewer 2`]);
  },
);

test('three independent sections run as three Jobs at once, and clean takes only the finished ones', async () => {
  const agent = { implementer: 'await go; work; complete', 'implementer 3': 'await last; work; complete' };
  const far = await setUp({ plan: sections(1, 1, 1), files: tasksJson([[], [], []]), agent });
  const { box, namespace } = far;
  const following = box.klique('run', '--on', 'farm', '--yes');
  await far.untilCalls('implementer 1', 'implementer 2', 'implementer 3');
  expect(await namespace.runningPods()).toHaveLength(3);
  expect(await namespace.get('jobs')).toHaveLength(3);

  const { plans } = await box.status();
  expect(plans.map(({ path, tasks }) => `${path} ${tasks.map(({ address }) => address)}`).sort()).toEqual(
    [1, 2, 3].map((n) => `${PLAN}@farm:${n} ${n}`),
  );
  expect(await box.log('2')).toContain('Task 2');

  await far.mark('go');
  await far.untilStatus('two ends', ({ plans }) => plans.filter(({ mode }) => mode === 'finished').length === 2);
  await box.expectExit(0, 'clean', '--yes');
  await namespace.until('two claims to go', async () => (await namespace.get('persistentvolumeclaims')).length === 1);
  expect(await far.calls()).toEqual(['implementer 3']);

  await far.mark('last');
  await far.untilFinished();
  expect(await following).toMatchObject({ code: 0 });
  for (const section of [1, 2, 3]) expect(box.commits(branchOf(section))).toEqual([`feat: part ${section}`]);
});

test('sections that build on each other share a Job, and those left out at first join later', async () => {
  const agent = { 'implementer 2': 'await go; work; complete' };
  const far = await setUp({ plan: sections(1, 1, 1), files: tasksJson([[], [], [1]]), agent, config: { reviews: [] } });
  const { box } = far;
  await box.expectExit(0, 'run', '--on', 'farm', '--yes', '--detach', '--pr', '2');
  const following = box.klique('run', '--on', 'farm', '--yes');
  await far.untilCalls('implementer 1\nimplementer 3', 'implementer 2');
  await far.mark('go');
  expect(await following).toMatchObject({ code: 0 });
  expect((await box.status()).plans.map(({ path }) => path).sort()).toEqual([`${PLAN}@farm:1,3`, `${PLAN}@farm:2`]);
  expect(box.commits(branchOf(3))).toEqual(['feat: part 1', 'feat: part 3']);
  expect(box.commits(branchOf(2))).toEqual(['feat: part 2']);
});

test('the pod stays for a question and ends with the work, which is fetched later', async () => {
  const agent = { implementer: 'await go; work; complete', reviewer: 'approve' };
  const far = await setUp({ plan: planOf(1), agent, host: { linger_seconds: 1 } });
  const { box, namespace } = far;
  await box.expectExit(3, 'run', '--on', 'farm');
  await box.expectExit(0, 'engine', 'stop');
  const pods = await namespace.runningPods();
  // A pod that had nothing to stay for would have ended before one that begins later, and lingers for longer.
  const other = await setUp({ plan: planOf(1), agent: {}, host: { linger_seconds: 3 } });
  await other.box.expectExit(0, 'run', '--on', 'farm', '--yes');
  await other.namespace.until('the other Job to complete', () => other.namespace.completedJobs());
  expect(await namespace.runningPods()).toEqual(pods);

  await box.expectExit(0, 'run', '--yes', '--detach');
  await far.untilCalls('implementer 1');
  await box.expectExit(0, 'engine', 'stop');
  await far.mark('go');
  await namespace.until('the Job to complete', () => namespace.completedJobs());
  expect(await box.expectExit(0, 'clean', '--dry-run')).toMatchObject({
    stdout: expect.not.stringContaining('Can go'),
  });
  await far.untilFinished();
  expect(box.commits()).toEqual(['feat: part 1']);
  expect(await far.calls()).toEqual(['implementer 1\nreviewer 1']);
});

test('a run whose pod cannot start says what it waits for and why it gave up, and leaves nothing', async () => {
  const host = { resources: { requests: { cpu: 9999 } }, start_timeout_seconds: 12 };
  const { box, namespace } = await setUp({ plan: planOf(1), host });
  const { stderr } = await box.expectExit(1, 'run', '--on', 'farm');
  expect(stderr).toMatch(/farm-1: No node takes the pod: .*Insufficient cpu[\s\S]*Ask for less in "resources"/);
  await namespace.until('nothing to be left', async () => (await namespace.get('jobs,pods,pvc')).length === 0);
  expect((await box.status()).plans).toEqual([]);
});

test('doctor --on looks at the cluster and in a pod, and leaves nothing', async () => {
  const { box, namespace, configure } = await setUp({ plan: planOf(1) });
  const levels = async (code) => {
    const { findings } = JSON.parse((await box.expectExit(code, 'doctor', '--on', 'farm', '--json')).stdout);
    return Object.fromEntries(findings.map(({ subject, level, text }) => [subject, level === 'ok' ? level : text]));
  };
  expect(await levels(0)).toMatchObject({ cluster: 'ok', rights: 'ok', host: 'ok', git: 'ok', tmux: 'ok' });
  configure({ secret: 'absent' });
  expect(await levels(1)).toEqual({ cluster: 'ok', rights: 'ok', host: 'The namespace has no Secret named absent.' });
  await namespace.until('nothing to be left', async () => (await namespace.get('jobs,pods,pvc')).length === 0);
});

test('a run stays in its namespace when the config names another', async () => {
  const far = await setUp({ plan: planOf(1) });
  await far.box.expectExit(3, 'run', '--on', 'farm');
  await far.box.expectExit(0, 'engine', 'stop');
  far.configure({ context: 'stranger', namespace: 'default' });
  await far.box.expectExit(0, 'run', '--yes');
  expect(await far.calls()).toEqual(['implementer 1\nreviewer 1']);
});

test("commands that name no run mean all of a plan's Jobs, or the one that has the task", async () => {
  const agent = { implementer: 'work; await go; complete' };
  const far = await setUp({ plan: sections(1, 1), files: tasksJson([[], []]), agent, config: { reviews: [] } });
  const { box } = far;
  const modes = async () => (await box.status()).plans.map(({ path, mode }) => `${path.at(-1)} ${mode}`).sort();
  await box.expectExit(0, 'run', '--on', 'farm', '--yes', '--detach');
  await far.untilCalls('implementer 1', 'implementer 2');
  await box.until('the work of task 2', async () => (await box.klique('diff', '2')).stdout.includes('+task 2'));
  await box.expectExit(0, 'stop');
  expect(await modes()).toEqual(['1 stopped', '2 stopped']);
  await far.mark('go');
  await box.expectExit(0, 'run', '--task', '2');
  expect(await modes()).toEqual(['1 stopped', '2 finished']);
  expect((await box.expectExit(0, 'run')).stdout).not.toMatch(/Still to come|does not build on/);
  expect(await modes()).toEqual(['1 finished', '2 finished']);
  expect(box.commits(branchOf(1))).toEqual(['feat: part 1']);
  expect(box.commits(branchOf(2))).toEqual(['feat: part 2']);
});

test('after the loss of a volume, a run goes on from the commits that were fetched, or is cleaned away', async () => {
  const plan = sections([task(1), task(2)], [task(3)]);
  const far = await setUp({
    plan,
    files: tasksJson([[], []]),
    agent: { 'implementer 2': 'await go; work; complete', 'implementer 3': 'hang' },
    config: { reviews: [] },
  });
  const { box, namespace } = far;
  await box.expectExit(0, 'run', '--on', 'farm', '--yes', '--detach');
  await far.untilCalls('implementer 1\nimplementer 2', 'implementer 3');
  await far.untilStatus('the first commit', ({ plans }) => plans.some(({ tasks }) => tasks[0].commit));
  await namespace.kubectl('delete jobs,persistentvolumeclaims --all');
  await far.untilStatus('word of the loss', ({ plans }) =>
    plans.every(({ far }) => /claim .* is gone/.test(far.unreachable?.problem)),
  );

  await box.expectExit(0, 'run', `${PLAN}@farm:1`, '--yes', '--detach');
  await far.untilCalls('implementer 2');
  await far.mark('go');
  await box.expectExit(0, 'run', `${PLAN}@farm:1`);
  expect(box.commits(branchOf(1))).toEqual(['feat: part 1', 'feat: part 2']);

  expect((await box.expectExit(1, 'stop', `${PLAN}@farm:2`)).stderr).toContain('farm no longer has this run.');
  await box.expectExit(0, 'clean', '--yes');
  expect((await box.status()).plans).toEqual([]);
  await namespace.until('nothing to be left', async () => (await namespace.get('jobs,pods,pvc')).length === 0);
});
