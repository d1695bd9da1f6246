import * as z from 'zod';

type Shapes = Record<string, z.ZodRawShape>;
type Variant<T extends Shapes, K = keyof T> = K extends keyof T & string
  ? z.infer<z.ZodObject<T[K] & { kind: z.ZodLiteral<K> }>>
  : never;

/** The schema of a union by `kind`, from each kind's fields. It is built on first use, so that commands start fast. */
export function variants<T extends Shapes>(shapes: T) {
  const options = () => Object.entries(shapes).map(([kind, shape]) => z.object({ kind: z.literal(kind), ...shape }));
  return z.lazy(() => z.discriminatedUnion('kind', options() as never)) as unknown as z.ZodType<Variant<T>>;
}

export type Cases<U extends { kind: string }, R> = { [K in U['kind']]: (value: U & { kind: K }) => R };

/** Calls the case for the value's kind. A missing case is a type error. */
export function match<U extends { kind: string }, R = void>(value: U, cases: NoInfer<Cases<U, R>>): R {
  const found = cases[value.kind as U['kind']];
  if (!found) throw new Error(`Expected one of ${Object.keys(cases).join(', ')}, and got ${value.kind}.`);
  return found(value);
}
