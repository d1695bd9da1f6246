import * as z from 'zod';
import type { Client } from '../../client/client.ts';
import type { DeliveryRef, PlacedQuestion, RunCommand, TaskRef } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import { printable } from '../../text/printable.ts';
import { DIALOG_KEYS, MAX_TEXT_CHARS } from '../shared.ts';
import { commentsSchema, describeComments } from './comments.ts';
import { type Clients, changeSchema, idSchema, paneSchema } from './places.ts';

const text = z.string().max(MAX_TEXT_CHARS).transform(printable);
/** The person has agreed that a run which has lost its environment gets the server's. */
const lend = z.boolean().default(false);

/** All that a browser can do to a run or an agent. */
export const actionSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('answer'),
    id: idSchema,
    choice: idSchema,
    text: text.optional(),
    tree: idSchema.optional(),
  }),
  z.object({
    kind: z.literal('comment'),
    on: changeSchema,
    comments: commentsSchema,
    text: text.optional(),
    /** It stands for the drafts as they are, and changes with each edit. */
    stamp: idSchema.optional(),
    lend,
  }),
  z.object({ kind: z.enum(['pause', 'stop', 'resume']), run: idSchema, lend }),
  z.object({ kind: z.literal('key'), pane: paneSchema, key: z.enum(DIALOG_KEYS), dialog: idSchema }),
]);
export type Action = z.input<typeof actionSchema>;
type Parsed<K> = z.infer<typeof actionSchema> & { kind: K };

/** The choices that let work through. Each has to name the tree that the person was shown. */
const APPROVALS: Partial<Record<PlacedQuestion['kind'], string[]>> = {
  task_gate: ['yes', 'auto'],
  review: ['skip'],
  fix_limit: ['accept'],
  alert: ['accept'],
  blocked: ['done'],
  finish: ['pr', 'merge'],
};

/** The choice that gives the person's words to the implementer. */
const SENDS_BACK: Partial<Record<PlacedQuestion['kind'], string>> = {
  task_gate: 'comment',
  review: 'modify',
  fix_limit: 'retry',
  alert: 'retry',
  blocked: 'retry',
};

/** By stamp. A browser that has missed the reply still has its drafts, and sends them again. */
const sentRounds = new Map<string, Promise<string[]>>();

export function isApproval({ kind }: PlacedQuestion, choice: string): boolean {
  return APPROVALS[kind]?.includes(choice) ?? false;
}

/** Returns what the action has done at once, a sentence each. */
export async function carryOut(clients: Clients, action: z.infer<typeof actionSchema>): Promise<string[]> {
  if (action.kind === 'answer') return answer(clients, action);
  if (action.kind === 'comment')
    return [...(await commentOnce(clients, action)), ...(await whyIdle(clients, action.on.run))];
  if (action.kind === 'key') {
    const { client, ref } = await clients.pane(action.pane);
    await client.pressKey(ref, action.key, action.dialog);
    return [];
  }
  const { client, repo, plan } = await clients.run(action.run);
  return act(action.lend ? clients.lending(repo) : client, { kind: action.kind, plan });
}

async function answer(clients: Clients, { id, choice, text, tree }: Parsed<'answer'>): Promise<string[]> {
  const { questions, runs } = await clients.anywhere.everything();
  const asker = runs.find(({ question_ids: ids }) => ids.includes(id));
  // This refuses a run whose checkout is gone, and says so.
  if (asker?.is_lost) await clients.run(asker.id);
  const question = questions.find((open) => open.id === id);
  if (!question) throw new KliqueError(`Question ${id} is not open any more.`, 'Nothing was changed.', 1);
  // The engine also takes other spellings, which would pass by the look at the tree.
  if (!question.choices.includes(choice)) throw new KliqueError(`Question ${id} has no such choice.`, '');
  const command = { kind: 'answer', id, choice, text: text?.trim() || null } as const;
  if (!question.run) return act(clients.at(question.repo), { ...command, plan: question.plan });
  const { client, plan } = await clients.run(question.run);
  if (isApproval(question, choice) && (await client.tree(subjectOf(question, plan))) !== (tree ?? null))
    throw new KliqueError(
      'The files have changed since you were shown them.',
      'Nothing was approved. Read the change again.',
      1,
    );
  const news = await act(client, { ...command, plan });
  return choice === 'stop' || choice === 'no' ? news : [...news, ...(await whyIdle(clients, question.run))];
}

/** After a reboot the person has not paused the run, and would put the phone away in the belief that it goes on. */
async function whyIdle(clients: Clients, id: string): Promise<string[]> {
  const mode = (await clients.anywhere.everything()).runs.find((run) => run.id === id)?.mode;
  return mode === 'paused' || mode === 'stopped' ? [`The run is ${mode}, so nothing follows until you resume it.`] : [];
}

function subjectOf({ run, key, delivery }: PlacedQuestion, plan: string): TaskRef | DeliveryRef {
  return key ? { kind: 'task', plan, run, key } : { kind: 'delivery', plan, id: delivery ?? '' };
}

async function commentOnce(clients: Clients, action: Parsed<'comment'>): Promise<string[]> {
  const { stamp } = action;
  if (!stamp) return comment(clients, action);
  const earlier = sentRounds.get(stamp);
  if (earlier) return earlier.then(() => ['These comments had been sent already.']);
  const sending = comment(clients, action);
  sentRounds.set(stamp, sending);
  sending.catch(() => sentRounds.delete(stamp));
  return sending;
}

/** One fix round: by the task's question, by sending the task back, or by a fix on the branch once it is committed. */
async function comment(clients: Clients, { on, comments, text: note, lend }: Parsed<'comment'>): Promise<string[]> {
  const text = describeComments(comments, note);
  if (!text) throw new KliqueError('There is no comment to send.', '');
  const { client, repo, plan, view, questions } = await clients.run(on.run);
  const fix = (pr: string) => act(lend ? clients.lending(repo) : client, { kind: 'fix', plan, pr, text });
  if ('delivery' in on) return fix(on.delivery);
  const task = view.tasks.find(({ key }) => key === on.task);
  if (!task) throw new KliqueError('The run no longer has that task.', '', 1);
  const question = questions.find(({ key }) => key === task.key);
  // A retry would give the words to the reviewer that is blocked.
  const isReviewerBlocked = question?.kind === 'blocked' && task.phase !== 'planned' && task.phase !== 'implementing';
  const choice = question && !isReviewerBlocked && SENDS_BACK[question.kind];
  if (question && choice) return act(client, { kind: 'answer', plan, id: question.id, choice, text });
  if (task.commit && !task.awaits_approval) return fix(task.delivery);
  return act(client, { kind: 'move', plan, address: task.address, move: 'back', text });
}

async function act(client: Client, command: RunCommand): Promise<string[]> {
  const { entries = [] } = (await client.act(command)) ?? {};
  return entries.flatMap(({ event, text }) => (event === 'question' ? [] : text));
}
