import { expect, test } from 'vitest';
import { forgeIn, pushBranch, REQUEST } from '../forges/context.ts';
import { testBox } from '../support/box.ts';
import { checkedGitHub } from './support/github.ts';
import { schemaProblems } from './support/github-check.ts';

test("the check against GitHub's schemas finds each fault that is put into a real exchange", async () => {
  const box = testBox();
  const server = await checkedGitHub(box);
  pushBranch(box, REQUEST.head);
  const forge = await forgeIn(box);
  await forge.open(REQUEST);
  await forge.api.look(1);
  const [, list, create, look] = server.requests;
  const pullIn = ({ answer }) => answer[1].data.repository.pullRequest;
  const faults = [
    [list, (one) => Object.assign(one, { path: '/repos/team/app/pullz' }), 'no such call'],
    [list, (one) => Object.assign(one.query, { limit: '5' }), 'no parameter limit'],
    [list, (one) => Object.assign(one.query, { state: 'merged' }), 'state must be equal to one of'],
    [create, (one) => delete one.body.base, "required property 'base'"],
    [create, (one) => Object.assign(one.body, { isDraft: true }), 'no field isDraft'],
    [create, (one) => Object.assign(one.answer, [200]), 'never answers 200'],
    [create, (one) => delete one.answer[1].head.repo.full_name, "answer/head/repo must have required property 'full_n"],
    [look, (one) => Object.assign(one.body, { query: one.body.query.replace('isResolved', 'resolved') }), '"resolved"'],
    [look, (one) => Object.assign(one.body.variables, { number: '1' }), 'Int cannot represent'],
    [look, (one) => Object.assign(pullIn(one), { mergeable: 'CLEAN' }), 'MergeableState'],
    [look, (one) => Object.assign(pullIn(one), { body: null }), 'non-nullable field PullRequest.body'],
    [look, (one) => Object.assign(pullIn(one), { number: '1' }), 'other fields or types'],
  ];
  for (const [request, spoil, problem] of faults) {
    const spoilt = structuredClone(request);
    expect(schemaProblems(spoilt)).toEqual([]);
    spoil(spoilt);
    expect(schemaProblems(spoilt).join('\n')).toContain(problem);
  }
});
