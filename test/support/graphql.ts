/**
 * Answers a GraphQL query from plain objects, in which a field with arguments is a function. It knows aliases, variables
 * and inline fragments. A field or a node that is an Error becomes null and an entry in `errors`, as on GitHub.
 */
export function answerQuery(query, variables, root) {
  const tokens = query.slice(query.indexOf('{')).match(/\.\.\.|\$?\w+|[{}():]/g);
  const errors = [];

  function resolve(value, selections, path) {
    if (value instanceof Error) {
      errors.push({ type: value.cause, path, message: value.message });
      return null;
    }
    if (value === undefined) throw new Error(`The stand-in has no ${path.join('.')}.`);
    if (value === null || !selections) return value;
    if (Array.isArray(value)) return value.map((item, index) => resolve(item, selections, [...path, index]));
    const entries = selections.flatMap(({ type, alias, name, args, inner }) => {
      if (type) return type === value.__typename ? Object.entries(resolve(value, inner, path)) : [];
      const field = typeof value[name] === 'function' ? value[name](args) : value[name];
      return [[alias, resolve(field, inner, [...path, alias])]];
    });
    return Object.fromEntries(entries);
  }

  const data = resolve(root, readSelections(tokens, variables), []);
  return errors.length > 0 ? { data, errors } : { data };
}

/** A list that is read a page at a time. */
export function connection(items) {
  return ({ first, last, after }) => {
    const start = last ? Math.max(items.length - last, 0) : Number(after ?? 0);
    const end = start + (first ?? last);
    return { pageInfo: { hasNextPage: end < items.length, endCursor: String(end) }, nodes: items.slice(start, end) };
  };
}

function readSelections(tokens, variables) {
  const take = (token) => tokens[0] === token && tokens.shift();
  if (!take('{')) return null;
  const selections = [];
  while (!take('}')) {
    if (take('...') && take('on')) {
      selections.push({ type: tokens.shift(), inner: readSelections(tokens, variables) });
      continue;
    }
    const alias = tokens.shift();
    const name = take(':') ? tokens.shift() : alias;
    const args = {};
    for (let isOpen = take('('); isOpen && !take(')'); ) {
      const [key, , value] = tokens.splice(0, 3);
      args[key] = value.startsWith('$') ? variables[value.slice(1)] : Number(value);
    }
    selections.push({ alias, name, args, inner: readSelections(tokens, variables) });
  }
  return selections;
}
