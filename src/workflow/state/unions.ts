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

type Blank<T> = {
  [K in keyof T as null extends T[K] ? K : T[K] extends boolean | number | unknown[] ? K : never]: T[K];
};

const EMPTY: Record<string, (() => unknown) | undefined> = {
  nullable: () => null,
  boolean: () => false,
  number: () => 0,
  array: () => [],
};

/** Starts a new object: each field that can be null, false, 0 or an empty list is that. The caller adds the others. */
export function blank<S extends z.ZodObject>({ shape }: S): Blank<z.infer<S>> {
  const fields = Object.entries(shape).flatMap(([key, field]) => {
    const empty = EMPTY[(field instanceof z.ZodDefault ? field.unwrap() : field).def.type];
    return empty ? [[key, empty()]] : [];
  });
  return Object.fromEntries(fields);
}
