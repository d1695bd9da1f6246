import { REPOSITORY } from '../support/stand-in-forge.ts';

/** CI and the people on the forge, in a round that is watched. Each remark has a word that an agent can be seen to read. */
export class Team {
  /** By branch: the commits that its pull request showed when it was merged, oldest first. */
  merged = {};
  #hasWritten = false;
  #failed = new Set();
  #lastSeen = '';

  constructor(round, forge) {
    Object.assign(this, { round, forge });
    this.style = round.random.pick(['squash', 'merge']);
    this.passesOn = round.random.chance(0.5);
  }

  /** The remarks that have to reach an implementer. */
  get remarks() {
    return ['remark-ci', 'remark-writer', ...(this.passesOn ? ['remark-stranger'] : [])];
  }

  get replies() {
    const comments = this.forge.pulls.flatMap(({ number }) => this.forge.commentsOn(number));
    return comments.filter(({ body }) => body.includes('Posted by klique')).map(({ body }) => body);
  }

  /** Does whatever the pull requests now call for. It goes by the forge, and by the person's own answer. */
  act() {
    const { forge, round } = this;
    const [pull] = forge.pulls.filter(({ state }) => state === 'open');
    // Looking takes git, and klique does nothing to a pull request without an entry in its history.
    const seen = `${round.progress} ${forge.pulls.length} ${pull?.number}`;
    if (!pull || seen === this.#lastSeen) return;
    this.#lastSeen = seen;
    const isAllOut = forge.pulls.length === Object.keys(round.branches).length;
    if (isAllOut && !this.#hasWritten) {
      this.#hasWritten = true;
      forge.thread(forge.pulls.length, { author: 'writer', path: 'task-3.txt', line: 1, body: 'remark-writer' });
      forge.comment(1, { author: 'stranger', body: 'remark-stranger' });
    }
    const head = forge.headCommit(pull);
    if (this.#failed.has(head)) return;
    if (!forge.git('log', '--format=%H', '-Sremark-ci', head) && pull.number === 1) {
      this.#failed.add(head);
      forge.status(head, { text: 'remark-ci' });
      return;
    }
    if (round.firstOnStranger && this.replies.length >= this.remarks.length - 1 && this.#isUpToDate(pull, head))
      this.#merge(pull);
  }

  /** After a squash, a pull request would show the commits of the one below until it is restacked. */
  #isUpToDate({ base }, head) {
    const main = this.forge.tipOf(REPOSITORY, 'main');
    return base === 'main' && (this.style === 'merge' || this.forge.mergeBase(main, head) === main);
  }

  #merge({ number, head }) {
    this.merged[head] = this.forge.git('rev-list', '--reverse', `main..${head}`).split('\n');
    this.forge.merge(number, { style: this.style });
  }
}
