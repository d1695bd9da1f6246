import { expect, onTestFinished } from 'vitest';
import { githubApi } from '../../support/github-api.ts';
import { schemaProblems } from './github-check.ts';
import { forgeProgram } from './install-forges.ts';

/** The stand-in for GitHub, behind the real gh. The test fails if a request or an answer breaks GitHub's schemas. */
export async function checkedGitHub(box) {
  const forge = await githubApi(box, { gh: forgeProgram('gh') });
  onTestFinished(() => expect([...new Set(forge.requests.flatMap(schemaProblems))]).toEqual([]));
  return forge;
}
