import { expect, inject, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { addCli } from './support/cli-box.ts';
import { cliNamed } from './support/clis.ts';
import { agentProcesses, attemptsOf } from './support/traces.ts';

const TEAMS = [
  ['codex', 'claude', 'pi'],
  ['opencode', 'gemini', 'codex'],
];

const script = {
  'spec-reviewer 2 1': (turn) => turn.report('needs-changes', 'add extra.txt'),
  'implementer 2 2': async (turn) => {
    await turn.write(turn.find(/^- > add (.+)$/m), 'extra\n');
    await turn.report('complete');
  },
};

for (const team of TEAMS) {
  const [implementing, spec_review, quality_review] = team;
  const isPicked = team.every((name) => inject('clis').includes(name));

  test.runIf(isPicked)(
    `${implementing} implements a plan that ${spec_review} and ${quality_review} review`,
    async () => {
      const clis = team.map(cliNamed);
      const profiles = Object.fromEntries(
        clis.map(({ name, unattended }) => [name, { program: name, flags: unattended }]),
      );
      const box = testBox({
        plan: planOf(2),
        config: { profiles, phase_roles: { implementing, spec_review, quality_review } },
      });
      const models = [];
      for (const cli of clis) models.push((await addCli(box, cli, { script })).model);
      await box.expectExit(0, 'run', '--yes');

      expect(models.map((model) => model.calls())).toEqual([
        ['implementer 1 1', 'implementer 2 1', 'implementer 2 2'],
        ['spec-reviewer 1 1', 'spec-reviewer 2 1', 'spec-reviewer 2 2'],
        ['quality-reviewer 1 1', 'quality-reviewer 2 1'],
      ]);
      expect(models[0].turn('implementer 2 2').said).toContain('End of implementer 2 1.');
      expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
      expect([box.filesOf(`${BRANCH}~`), box.filesOf(BRANCH)]).toEqual([['task-1.txt'], ['extra.txt', 'task-2.txt']]);
      for (const [at, name] of team.entries()) {
        const own = attemptsOf(box).filter(({ program }) => program.startsWith(name));
        expect(
          own.map(({ tokens }) => tokens),
          name,
        ).toEqual(models[at].turns.map(({ served }) => served));
      }
      expect(agentProcesses(box)).toEqual([]);
    },
  );
}
