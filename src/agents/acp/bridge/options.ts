import type { AnyMessage, PermissionOptionKind, Stream } from '@agentclientprotocol/sdk';
import * as z from 'zod';

/** The word by which `klique answer` takes each kind of option. */
export const CHOICES: Record<PermissionOptionKind, string> = {
  allow_once: 'yes',
  allow_always: 'always',
  reject_once: 'no',
  reject_always: 'never',
};

const requestSchema = z.object({
  method: z.literal('session/request_permission'),
  params: z.looseObject({ options: z.array(z.looseObject({ kind: z.string() })) }),
});

/** The SDK refuses a whole request over one option of a kind that it does not know, so those are taken out before it. */
export function withKnownOptions({ readable, writable }: Stream): Stream {
  const filter = new TransformStream<AnyMessage, AnyMessage>({
    transform(message, next) {
      const params = requestSchema.safeParse(message).data?.params;
      const options = params?.options.filter(({ kind }) => Object.hasOwn(CHOICES, kind));
      next.enqueue(params ? { ...message, params: { ...params, options } } : message);
    },
  });
  return { readable: readable.pipeThrough(filter), writable };
}
