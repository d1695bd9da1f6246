import { distance } from 'fastest-levenshtein';
import { getNodeValue, type Node } from 'jsonc-parser';
import * as z from 'zod';
import { KliqueError } from '../../../errors.ts';
import { membersOf, parseJsonc } from '../../../text/jsonc.ts';
import { lineAt } from '../../../text/offsets.ts';
import { clip, someOf } from '../../../text/words.ts';

export const CORRECT_IT = 'Correct the file and try again. klique has not changed it.';

const STATUSES = ['pending', 'in_progress', 'completed'] as const;
export type PrStatus = (typeof STATUSES)[number];

const idSchema = z
  .union([z.string(), z.number()])
  .transform((id) => idKey(String(id)))
  .pipe(z.string().min(1));
const idsSchema = z.union([z.array(idSchema), idSchema.transform((id) => [id]), z.null().transform(() => [])]);
const statusSchema = z
  .string()
  .transform((status) => STATUSES.find((known) => normalise(known) === normalise(status)))
  .pipe(z.enum(STATUSES));

/** `1`, `"01"` and `"PR 1"` are one id. */
export function idKey(id: string): string {
  return id
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/^(?:pr)?[\s#-]*0*(?=\d)/, '');
}

/** What a tasks.json says, and where in its text. Ids are as `idKey` gives them. `name` and `plan` are for messages. */
export function parseTasksJson(text: string, name: string, plan: string) {
  const problem = (offset: number, cause: string) =>
    new KliqueError(`${name}:${lineAt(text, offset)}: ${cause}`, CORRECT_IT);

  /** Keys match in any letter case, and with or without underscores. */
  const member = (object: Node, key: string): Node | undefined => {
    const [first, second] = membersOf(object).filter((other) => normalise(other.key) === normalise(key));
    if (second) throw problem(second.value.offset, `"${key}" is given twice.`);
    return first?.value;
  };
  const parse = <T>(node: Node, schema: z.ZodType<T>, key: string, expected: string): T => {
    const parsed = schema.safeParse(getNodeValue(node));
    if (parsed.success) return parsed.data;
    const found = clip(text.slice(node.offset, node.offset + node.length).replace(/\s+/g, ' '), 60);
    throw problem(node.offset, `"${key}" is ${found}, but must be ${expected}.`);
  };
  const entryOf = (node: Node) => {
    const [idNode, statusNode, blockers] = ['id', 'status', 'blockedBy'].map((key) => member(node, key));
    if (!idNode || !statusNode) throw problem(node.offset, `this entry has no "${idNode ? 'status' : 'id'}".`);
    // A misspelt key would quietly let a pull request start too early.
    const nearMiss = membersOf(node).find(
      ({ key, value }) => value.type === 'array' && distance(normalise(key), 'blockedby') <= 2,
    );
    if (!blockers && nearMiss) {
      throw problem(nearMiss.value.offset, `"${nearMiss.key}" is not read. Did you mean "blockedBy"?`);
    }
    return {
      id: parse(idNode, idSchema, 'id', 'the number of a PR section'),
      status: parse(statusNode, statusSchema, 'status', 'pending, in_progress or completed'),
      blockedBy: blockers ? parse(blockers, idsSchema, 'blockedBy', 'a list of ids') : [],
      node,
      idNode,
      statusNode,
    };
  };

  const root = parseJsonc(text, problem);
  const prs = member(root, 'prs');
  if (!prs) throw withoutPrs(root, name, plan);
  if (prs.type !== 'array') throw problem(prs.offset, '"prs" must be a list, with one entry a PR section.');
  const planPath = member(root, 'planPath');
  return {
    root,
    prs,
    lastUpdated: member(root, 'lastUpdated'),
    planPath: (planPath && parse(planPath, z.string().nullable(), 'planPath', 'a path')?.trim()) || null,
    entries: (prs.children ?? []).map(entryOf),
  };
}

function withoutPrs(root: Node, name: string, plan: string): KliqueError {
  const keys = membersOf(root).map(({ key }) => JSON.stringify(clip(key, 40)));
  const found = root.type === 'object' ? `Keys found: ${someOf(keys, 10) || 'none'}` : `It holds a JSON ${root.type}`;
  return new KliqueError(
    `${name} has no "prs" key, so it does not track pull requests. ${found}.`,
    `klique never overwrites such a file. Move it away, or restructure the plan with: klique plan new --from ${plan}`,
  );
}

function normalise(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}
