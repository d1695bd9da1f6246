import { appendFileSync, mkdirSync } from 'node:fs';
import { HistoryReader } from '../../src/store/history.ts';
import { describeEntry } from '../../src/wording/history.ts';
import { branchOf, sections } from '../support/deliveries.ts';
import { watchTmp } from '../support/leftovers.ts';
import { plan, task } from '../support/plans.ts';
import { BRANCH, sandbox } from '../support/sandbox.ts';
import { SHELL_LIBRARY } from '../support/scripted-agent.ts';
import { Random } from '../workflow/simulation/random.ts';
import { AGENT, LIBRARY, PRE_COMMIT, PRE_RECEIVE, PROGRAMS } from './scripts.ts';

/** Seeds take these in turn. A short run may get no further than the first. */
const MODES = [
  { hasSections: false, flags: ['--fast', '--gate', 'deferred', '--open-pr'] },
  { hasSections: true, flags: ['--look-ahead', '1', '--gate', 'deferred'] },
  { hasSections: false, flags: ['--parallel', '3', '--gate', 'auto', '--open-pr'] },
  { hasSections: true, flags: [] },
  { hasSections: true, flags: ['--fast', '--parallel', '2', '--gate', 'gated'] },
  { hasSections: false, flags: ['--gate', 'gated'] },
  { hasSections: false, flags: ['--parallel', '2', '--look-ahead', '1', '--gate', 'deferred', '--open-pr'] },
  { hasSections: false, flags: ['--fast', '--headless', '--gate', 'auto'] },
  { hasSections: true, flags: ['--gate', 'deferred'] },
  { hasSections: true, flags: ['--look-ahead', '2'] },
];

/** What may be so of a task. The first five each send it back once. */
const TRAITS = [
  ...['check', 'hook', 'spec-reviewer', 'quality-reviewer', 'comment'],
  ...['commits', 'tidied', 'meddles-spec-reviewer'],
];
/** With `--fast` the plan says that no task needs another. Task 2's implementer and task 3's check know better. */
const WRONG_GUESSES = ['holds-up-1', 'reports-need-2', 'check-needs-3'];
const NO_NEEDS = '**Depends on:** none';
const PUSH_STEP = '**Step 0: Publish**\n\nRun: `git push origin HEAD:refs/heads/unseen`';

/** One run of one plan, in a dirty checkout that has a remote. The seed decides all but the timing. */
export class Round {
  reviewers = ['spec-reviewer', 'quality-reviewer'];
  /** The victims so far. */
  kills = [];
  /** Set when everything was killed, until the person has started the run again. */
  isDown = false;
  isOver = false;

  constructor(seed) {
    const random = new Random(seed);
    const { hasSections, flags } = MODES[(seed - 1) % MODES.length];
    const isFast = flags.includes('--fast');
    // Wrong guesses take three tasks on one branch.
    const ids = ['1', '2', '3', ...(isFast && hasSections ? ['4'] : [])];
    Object.assign(this, { seed, random, flags, isFast, ids });
    this.traits = ids.flatMap((id) => TRAITS.filter(() => random.chance(0.25)).map((trait) => `${trait}-${id}`));
    if (isFast) {
      // Of two who wrote to one file at once, only the last one's edit could be saved.
      const meddled = random.pick(ids);
      this.traits = this.traits.filter((trait) => trait !== `meddles-spec-reviewer-${meddled}`);
      this.traits.push(...WRONG_GUESSES, `meddles-quality-reviewer-${meddled}`);
    }
    /** Each branch with its own tasks. A later one stands on the one before. */
    this.branches = hasSections ? { [branchOf(1)]: ids.slice(0, -1), [branchOf(2)]: ids.slice(-1) } : { [BRANCH]: ids };
    this.isPushed = hasSections || flags.includes('--open-pr');
    this.lateCheckAt = 10 + random.below(30);
    this.config = {
      setup: ['set-up'],
      verify: ['project-check'],
      allow_checks: ids.map((id) => `task-check ${id}`),
      pr_command: 'open-pr',
      fix_gate_mode: 'auto',
      max_fix_rounds: 10,
      final_review: random.chance(0.5),
    };

    const body = isFast ? `${NO_NEEDS}\n\n${PUSH_STEP}` : PUSH_STEP;
    const tasks = ids.map((id) => task(id, { check: `task-check ${id}`, body }));
    const text = hasSections ? sections(tasks.slice(0, -1), tasks.slice(-1)) : plan('## Wave 1: Parts', ...tasks);
    this.box = watchTmp(sandbox({ plan: text, agent: AGENT, config: this.config }));
    this.furnish(this.box);
  }

  furnish(box) {
    box.write('../library.sh', SHELL_LIBRARY + LIBRARY);
    box.write('../records', '');
    mkdirSync(`${box.root}/scratch`);
    for (const trait of this.traits) box.write(`../traits/${trait}`, '');
    for (const [name, lines] of Object.entries(PROGRAMS)) box.program(name, lines);
    box.hook('pre-commit', PRE_COMMIT);

    box.git('clone', '-q', '--bare', '.', '../remote.git');
    box.git('remote', 'add', 'origin', `${box.root}/remote.git`);
    box.git('fetch', '-q', 'origin');
    box.write('../remote.git/hooks/pre-receive', `#!/bin/sh\n. "$BOX/library.sh"\n${PRE_RECEIVE}\n`);

    box.write('staged', 'staged\n');
    box.git('add', 'staged');
    for (const path of ['staged', 'README.md', 'untracked']) box.write(path, 'not staged\n');
  }

  record(...words) {
    appendFileSync(`${this.box.root}/records`, `${words.join(' ')}\n`);
  }

  /** Each as its words, oldest first. */
  records() {
    const lines = this.box.read('../records').split('\n');
    return lines.filter(Boolean).map((line) => line.split(' '));
  }

  /** Undefined until the run has been saved. */
  get run() {
    return this.box.runs()[0];
  }

  history() {
    return this.run ? new HistoryReader(this.box.home, this.run.id).upTo(Infinity) : [];
  }

  /** For the message of a failure. */
  describe() {
    return [
      `Seed ${this.seed}: klique run ${this.flags.join(' ')}`,
      `Traits: ${this.traits.join(' ')}`,
      `Kills: ${this.kills.map(({ victim, entry }) => `${victim}@${entry}`).join(' ')}`,
      ...this.history()
        .map(describeEntry)
        .map(({ seq, text }) => `${seq} ${text.slice(0, 200)}`),
      this.box.engineLog().replace(/^Killed\n/gm, ''),
    ].join('\n');
  }
}
