import { expect } from 'vitest';
import { BRANCH } from '../../support/box.ts';

/** The files of each commit on the run's branch, oldest first. */
export function filesByCommit(box) {
  return commitIds(box).map((commit) => box.filesOf(commit));
}

/** Each task has one commit by the user, in a straight line, which holds the very tree that it says was checked. */
export function expectOneCommitEach(box, taskCount) {
  expect(box.commits()).toEqual(Array.from({ length: taskCount }, (_, index) => `feat: part ${index + 1}`));
  let parent = box.git('rev-parse', 'main');
  for (const commit of commitIds(box)) {
    const [tree, parents, author, message] = box.git('log', '-1', '--format=%T%x00%P%x00%an%x00%B', commit).split('\0');
    expect({ parents, author }).toEqual({ parents: parent, author: 'Test User' });
    expect(message.match(/^Klique-Tree: .*/gm)).toEqual([`Klique-Tree: ${tree}`]);
    parent = commit;
  }
}

/** Every content that a file has in the work that klique saved. */
export function savedVersions(box, path) {
  const commits = box.git('rev-list', '--glob=refs/klique/saved').split('\n').filter(Boolean);
  return commits
    .filter((commit) => box.git('ls-tree', commit, path))
    .map((commit) => box.git('show', `${commit}:${path}`));
}

/** Commits a submodule that has one file, lib.txt. */
export function addSubmodule(box, path) {
  box.write('../origin-lib/lib.txt', 'library\n');
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Library'],
  ])
    box.git('-C', '../origin-lib', ...args);
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', `${box.root}/origin-lib`, path);
  box.commitAll('Add the library');
}

function commitIds(box) {
  return box.git('rev-list', '--reverse', `main..${BRANCH}`).split('\n').filter(Boolean);
}
