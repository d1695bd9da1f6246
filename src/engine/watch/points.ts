import type { ForgeApi, Remark } from '../../forges/forge.ts';
import type { Conversation, Look } from '../../forges/look.ts';
import { conversationRemark, failureRemark } from '../../forges/remarks.ts';
import { maskSecrets } from '../../secrets/mask.ts';
import { printable } from '../../text/printable.ts';
import { clip, indent } from '../../text/words.ts';
import type { Point } from '../../workflow/events.ts';
import type { Delivery, PrStatus, Run } from '../../workflow/state.ts';
import { failureKey } from '../../workflow/watch/replies.ts';
import { isAtRest, isStillToDo, isUnhandled, MAX_POINTS } from '../../workflow/watch/sights.ts';

// Turns what a forge says of a pull request into what the workflow decides on.

// The text is kept in the state, and the person has to be able to read all that an agent gets.
const MAX_TEXT_LENGTH = 4000;

export type Said = Pick<Point, 'keys'> & { text: string };

export function statusOf({ pr, ci, review, hasConflict }: Look): PrStatus {
  const states = [
    ['failed', ci?.failed],
    ['pending', ci?.pending],
    ['passed', ci?.isPartial ? [] : ci?.passed],
  ] as const;
  const [state = ci && !ci.isPartial ? 'none' : 'unknown'] = states.find(([, checks]) => checks?.length) ?? [];
  return { state: pr.state, head: pr.headCommit, ci: state, review, has_conflict: hasConflict };
}

/** A log and the base's CI cost requests, so they are read only for a failure that could be acted on now. */
export async function failurePoints(api: ForgeApi, run: Run, delivery: Delivery, look: Look, isFinal: boolean) {
  const { pr, ci } = look;
  const all = (ci?.failed ?? []).map((failure) => ({ failure, keys: [failureKey(pr.headCommit ?? '', failure.name)] }));
  const mayAct = isFinal && pr.headCommit === delivery.pushed && isAtRest(run, delivery);
  const news = mayAct ? all.filter((one) => isStillToDo(delivery, one)).slice(0, MAX_POINTS) : [];
  const onBase = news.length > 0 ? ((await api.ciOf(pr.base))?.failed ?? []) : [];
  const points: Point[] = [];
  for (const one of all) {
    const text = news.includes(one) ? textOf(await failureRemark(one.failure)) : null;
    const failsOnBase = onBase.some(({ name }) => name === one.failure.name);
    points.push({ keys: one.keys, text, from: 'ci', conversation: null, failsOnBase });
  }
  return points;
}

export function conversationPoint(
  conversation: Conversation,
  trustedBots: readonly string[],
): Point & { text: string } {
  const trusted = trustedBots.map((login) => login.toLowerCase().replace(/\[bot\]$/, ''));
  const authors = conversation.messages.map(({ standing, author }): Point['from'] => {
    // On some forges a bot is an ordinary account.
    if (standing !== 'self' && author && trusted.includes(author.toLowerCase())) return 'bot';
    return standing === 'self' || standing === 'writer' ? 'person' : 'outsider';
  });
  return {
    keys: conversation.messages.map(({ id }) => `message ${id}`),
    text: textOf(conversationRemark(conversation)),
    from: authors.includes('outsider') ? 'outsider' : (authors.at(-1) ?? 'outsider'),
    conversation: conversation.id,
    failsOnBase: false,
  };
}

/** What `klique fix` proposes. The person reads it all first, so it goes by what asks for a change, and not by who asks. */
export async function pointsToFix(delivery: Delivery, { pr, ci, conversations }: Look): Promise<Said[]> {
  const points: Said[] = [];
  for (const failure of ci?.failed ?? [])
    points.push({ keys: [failureKey(pr.headCommit ?? '', failure.name)], text: textOf(await failureRemark(failure)) });
  for (const conversation of conversations) {
    const point = conversationPoint(conversation, []);
    // A comment on the whole pull request cannot be resolved, so it is proposed only until it has been passed on.
    const isNewWord = point.from === 'person' && isUnhandled(delivery, point);
    if (conversation.place || conversation.requestsChanges || isNewWord) points.push(point);
  }
  return points;
}

function textOf({ source, text, url }: Remark): string {
  const lines = [source, indent(clip(maskSecrets(text).trim(), MAX_TEXT_LENGTH)), indent(url ?? '')];
  return printable(lines.filter(Boolean).join('\n'));
}
