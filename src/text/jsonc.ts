import { type Node, type ParseError, printParseErrorCode } from 'jsonc-parser';

/** A syntax error in words, such as "comma expected". */
export function syntaxProblem({ error }: ParseError): string {
  const code = printParseErrorCode(error);
  return code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
}

/** An object's properties in their order, with those that are repeated. Any other node has none. */
export function membersOf(object: Node): { key: string; value: Node; offset: number; length: number }[] {
  const properties = object.type === 'object' ? (object.children ?? []) : [];
  return properties.flatMap(({ children: [key, value] = [], offset, length }) =>
    value ? { key: String(key?.value), value, offset, length } : [],
  );
}
