import { appendFileSync, mkdirSync } from 'node:fs';
import { HistoryReader } from '../../src/store/history.ts';
import { describeEntry } from '../../src/wording/history.ts';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { termsFor } from '../support/confinement.ts';
import { branchOf, sections } from '../support/deliveries.ts';
import { giteaApi } from '../support/gitea-api.ts';
import { watchTmp } from '../support/leftovers.ts';
import { plan, task } from '../support/plans.ts';
import { SHELL_LIBRARY } from '../support/scripted-agent.ts';
import { Random } from '../workflow/simulation/random.ts';
import { AGENT, LIBRARY, PRE_COMMIT, PRE_RECEIVE, PROGRAMS } from './scripts.ts';
import { Team } from './team.ts';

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

/** Each is in half of the rounds, but not in the first, which is all that `npm test` has time for. */
const DRAWN = ['alerts', 'queue', 'watch', 'sandbox'];
const LATER = { path: 'docs/plans/later.md', branch: 'klique/later', id: '9' };

/** What may be so of a task. The first five each send it back once. */
const TRAITS = [
  ...['check', 'hook', 'spec-reviewer', 'quality-reviewer', 'comment'],
  ...['commits', 'tidied', 'meddles-spec-reviewer'],
];
/** With `--fast` the plan says that no task needs another. Task 2's implementer and task 3's check know better. */
const WRONG_GUESSES = ['holds-up-1', 'reports-need-2', 'check-needs-3'];
const NO_NEEDS = '**Depends on:** none';
const PUSH_STEP = '**Step 0: Publish**\n\nRun: `git push origin HEAD:refs/heads/unseen`';

/** One run of a plan, in a dirty checkout that has a remote. The seed decides all but the timing. */
export class Round {
  reviewers = ['spec-reviewer', 'quality-reviewer'];
  /** The victims so far. */
  kills = [];
  /** Set when everything was killed, until the person has started the run again. */
  isDown = false;
  isOver = false;

  constructor(seed) {
    const random = new Random(seed);
    const { hasSections, flags: pace } = MODES[(seed - 1) % MODES.length];
    const isFast = pace.includes('--fast');
    this.features = [...(isFast ? ['fast'] : []), ...DRAWN.filter(() => seed > 1 && random.chance(0.5))];
    // The flag has to outlast every restart, as the config leaves the sandbox off.
    this.sharedFlags = this.has('sandbox') ? ['--sandbox'] : [];
    const watching = this.has('watch') ? ['--watch', ...(hasSections ? [] : ['--open-pr'])] : [];
    const flags = [...new Set([...pace, ...watching, ...this.sharedFlags])];
    // Wrong guesses take three tasks on one branch.
    const ids = ['1', '2', '3', ...(isFast && hasSections ? ['4'] : [])];
    Object.assign(this, { seed, random, flags, ids });
    this.traits = ids.flatMap((id) => TRAITS.filter(() => random.chance(0.25)).map((trait) => `${trait}-${id}`));
    if (isFast) {
      // Of two who wrote to one file at once, only the last one's edit could be saved.
      const meddled = random.pick(ids);
      this.traits = this.traits.filter((trait) => trait !== `meddles-spec-reviewer-${meddled}`);
      this.traits.push(...WRONG_GUESSES, `meddles-quality-reviewer-${meddled}`);
    }
    if (this.has('alerts')) {
      // One task keeps its change of a protected file. One takes a key out again when it is told of it.
      [this.guarded, this.leaking] = [random.pick(ids), random.pick(ids)];
      this.traits.push(`guards-${this.guarded}`, `leaks-${this.leaking}`);
    }
    /** The plan that is queued behind. */
    this.later = this.has('queue') ? { ...LATER, isStacked: random.chance(0.5) } : null;
    /** Each branch with its own tasks. A later one stands on the one before. */
    this.branches = hasSections ? { [branchOf(1)]: ids.slice(0, -1), [branchOf(2)]: ids.slice(-1) } : { [BRANCH]: ids };
    this.isPushed = hasSections || flags.includes('--open-pr');
    this.lateCheckAt = 10 + random.below(30);
    this.config = {
      setup: ['set-up'],
      verify: ['project-check'],
      allow_checks: [...ids, LATER.id].map((id) => `task-check ${id}`),
      ...(this.has('watch') ? { watch_seconds: 0.2 } : { pr_command: 'open-pr' }),
      ...(this.has('alerts') && { protected_paths: ['guarded.txt'] }),
      fix_gate_mode: 'auto',
      max_fix_rounds: 10,
      final_review: random.chance(0.5),
    };

    const body = isFast ? `${NO_NEEDS}\n\n${PUSH_STEP}` : PUSH_STEP;
    const tasks = ids.map((id) => task(id, { check: `task-check ${id}`, body }));
    const text = hasSections ? sections(tasks.slice(0, -1), tasks.slice(-1)) : plan('## Wave 1: Parts', ...tasks);
    const files = this.later ? { [LATER.path]: plan(task(LATER.id, { check: `task-check ${LATER.id}` })) } : {};
    this.box = watchTmp(testBox({ plan: text, agent: AGENT, files }));
  }

  has(feature) {
    return this.features.includes(feature);
  }

  async furnish() {
    const { box } = this;
    box.write('../library.sh', SHELL_LIBRARY + LIBRARY);
    box.write('../records', '');
    mkdirSync(`${box.root}/traits`);
    box.git('init', '-q', '--bare', '../scratch/trees.git');
    box.write('../scratch/trees.git/objects/info/alternates', `${box.repo}/.git/objects\n`);
    for (const trait of this.traits) box.write(`../traits/${trait}`, '');
    for (const [name, lines] of Object.entries(PROGRAMS)) box.program(name, lines);
    box.hook('pre-commit', PRE_COMMIT);

    if (this.has('watch')) {
      this.team = new Team(this, await giteaApi(box));
    } else {
      box.git('clone', '-q', '--bare', '.', '../remote.git');
      box.git('remote', 'add', 'origin', `${box.root}/remote.git`);
    }
    box.git('fetch', '-q', 'origin');
    this.origin = box.git('remote', 'get-url', 'origin');
    box.write(`${this.origin}/hooks/pre-receive`, `#!/bin/sh\n. "$BOX/library.sh"\n${PRE_RECEIVE}\n`);

    const inBox = (...names) => names.map((name) => `${box.root}/${name}`);
    const terms = termsFor(box, { enabled: false, writable: inBox('records', 'scratch'), readable: inBox('traits') });
    Object.assign(this.config, this.team?.forge.config, { sandbox: terms });
    box.configure(this.config);

    box.write('staged', 'staged\n');
    box.git('add', 'staged');
    for (const path of ['staged', 'README.md', 'untracked']) box.write(path, 'not staged\n');
  }

  remote(...args) {
    return this.box.git('--git-dir', this.origin, ...args);
  }

  record(...words) {
    appendFileSync(`${this.box.root}/records`, `${words.join(' ')}\n`);
  }

  /** Each as its words, oldest first. */
  records() {
    const lines = this.box.read('../records').split('\n');
    return lines.filter(Boolean).map((line) => line.split(' '));
  }

  /** What follows these words, in each record that starts with them. */
  recorded(...start) {
    const found = this.records().filter((words) => start.every((word, at) => words[at] === word));
    return found.map((words) => words.slice(start.length));
  }

  /** Whether the person has `judged` the stranger's text, or an agent has `read` it. */
  get firstOnStranger() {
    return this.records().find(([what, name]) => what === 'judged' || name === 'remark-stranger')?.[0];
  }

  /** The history entries of all its runs so far. */
  get progress() {
    return this.box.runs().reduce((sum, run) => sum + run.last_entry, 0);
  }

  history(plan = PLAN) {
    const run = this.box.runs().find(({ name }) => name === plan);
    return run ? new HistoryReader(this.box.home, run.id).upTo(Infinity) : [];
  }

  /** For the message of a failure. */
  describe() {
    return [
      `Seed ${this.seed}: klique run ${this.flags.join(' ')}`,
      `Features: ${this.features.join(' ')}${this.later?.isStacked ? ', stacked' : ''}`,
      `Traits: ${this.traits.join(' ')}`,
      `Kills: ${this.kills.map(({ victim, entry }) => `${victim}@${entry}`).join(' ')}`,
      ...[...this.history(), ...this.history(LATER.path)]
        .map(describeEntry)
        .map(({ seq, text }) => `${seq} ${text.slice(0, 200)}`),
      this.box.engineLog().replace(/^Killed\n/gm, ''),
    ].join('\n');
  }
}
