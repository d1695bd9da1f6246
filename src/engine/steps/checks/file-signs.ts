import { isProse, isTestFile } from '../../../inspection/file-roles.ts';
import type { Request } from '../../../inspection/request.ts';
import { type Change, LINK_MODE, readablePath } from '../../../system/git/diff/diff.ts';
import { sizesOf } from '../../../system/git/diff/patch.ts';
import type { Git } from '../../../system/git/git.ts';
import { readBlobs } from '../../../system/git/trees/blobs.ts';
import { shellQuote } from '../../../text/shell-quote.ts';
import type { AlertKind, Sign } from '../../../workflow/state.ts';
import { levelOf } from '../../../workflow/task/alerts.ts';
import { findPrivateFiles } from '../../../worktree/private-files.ts';
import { agreedTextOf, baseOfTask, type TaskOp } from '../../loop/op.ts';
import { newSecrets, type Secret } from '../../secrets/in-trees.ts';
import { localSecrets } from '../../secrets/local-secrets.ts';
import { secretSigns } from '../../secrets/secret-signs.ts';
import { artefactSigns, bounded, idOf, type SizedFile } from './artefact-signs.ts';
import { isListed } from './misplaced-files.ts';

const MAX_PRIVATE_SIGNS = 10;
const FIXTURE = /(?:^|[/_.-])fixtures?(?:__)?[/.]/i;
const CURE = 'Take it out, and have the code read it from the environment or from a file that git ignores.';

/** The `secret` and `artefact` signs of a task's change. */
export async function fileSigns(op: TaskOp, changes: readonly Change[], request: Request): Promise<Sign[]> {
  const isOn = (kind: AlertKind) => levelOf(op.run.settings.alerts, kind) !== 'off';
  return [
    ...(isOn('secret') ? [...(await privateSigns(op, changes)), ...(await credentialSigns(op, changes))] : []),
    ...(isOn('artefact') ? await leftoverSigns(op, changes, request) : []),
  ];
}

async function credentialSigns(op: TaskOp, changes: readonly Change[]): Promise<Sign[]> {
  const { worktree, task } = op;
  const known = await localSecrets(worktree);
  const { added, copied } = await newSecrets(worktree.git, [baseOfTask(op)], changes, known);
  // Whatever else the person says to a task may quote a key in order to forbid it.
  const planText = task.extra ? '' : agreedTextOf(op);
  const isAskedFor = ({ value, places }: Secret) => planText.includes(value) && places.every(isSample);
  const spread = copied
    .map((secret) => ({ ...secret, places: secret.places.filter((place) => !isSample(place)) }))
    .filter(({ places }) => places.length > 0);
  return [
    ...secretSigns(added).map(({ sign, secrets }) => {
      const isQuoted = secrets.every(isAskedFor);
      return { ...sign, text: `${sign.text} ${isQuoted ? "The task's text has it too." : CURE}`, is_minor: isQuoted };
    }),
    ...secretSigns(spread).map(({ sign }) => ({
      ...sign,
      text: `${sign.text} The base has it in another file.`,
      // With the secret's own id, this would settle it for the scan before a push.
      id: idOf(`copied ${sign.id}`),
      is_minor: true,
    })),
  ];
}

function isSample({ path }: { path: string }): boolean {
  return isTestFile(path) || isProse(path) || FIXTURE.test(path);
}

async function privateSigns(op: TaskOp, changes: readonly Change[]): Promise<Sign[]> {
  const found = await findPrivateFiles(op.worktree, changes, (path) => isListed(op, path));
  const versions = new Map(changes.map(({ path, after }) => [readablePath(path), after.object]));
  const signs = found.map(
    ({ path, why }): Sign => ({
      kind: 'secret',
      path,
      text: `${path} is ${why}, and must not be committed. See that git ignores it, or remove it. If it is staged: git rm --cached ${shellQuote(path)}`,
      id: idOf(`${path}\n${versions.get(path)}`),
    }),
  );
  return bounded(signs, MAX_PRIVATE_SIGNS);
}

async function leftoverSigns(op: TaskOp, changes: readonly Change[], request: Request): Promise<Sign[]> {
  const { git } = op.worktree;
  const isInBase = async (folder: string) => (await git.resolve(`${baseOfTask(op)}:${folder}`)) !== null;
  return artefactSigns(await sizedFiles(git, changes), request, isInBase);
}

async function sizedFiles(git: Git, changes: readonly Change[]): Promise<SizedFile[]> {
  const sizes = await sizesOf(git, changes);
  const known = new Set(changes.map(({ before }) => before.object));
  const links = changes.flatMap(({ after }) => (after.mode === LINK_MODE ? { object: after.object, bytes: 0 } : []));
  const targets = new Map<string, string>();
  for await (const [{ object }, pieces] of readBlobs(git, links))
    for await (const target of pieces) targets.set(object, readablePath(target));
  return changes.map(({ path: raw, after }) => {
    const path = readablePath(raw);
    const target = (after.mode === LINK_MODE && targets.get(after.object)) || null;
    return { path, before: null, after: null, ...sizes.get(path), isMoved: known.has(after.object), target };
  });
}
