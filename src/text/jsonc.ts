import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';

/** The syntax tree of a tracker's file. `problem` makes the error for a fault at an offset. */
export function parseJsonc(text: string, problem: (offset: number, message: string) => Error): Node {
  const errors: ParseError[] = [];
  // Each odd character becomes one space, so that offsets hold for the text as it is.
  const root = parseTree(text.replace(/[\ufeff\u00a0]/g, ' '), errors, { allowTrailingComma: true });
  if (root && !errors[0]) return root;
  const cause = errors[0] && text.trim() ? syntaxProblem(errors[0]) : 'the file is empty';
  throw problem(errors[0]?.offset ?? 0, `this is not valid JSON (${cause}).`);
}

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
