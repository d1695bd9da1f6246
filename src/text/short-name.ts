/** A repository or a plan without its folders. A plan with a name that says nothing goes by its folder's. */
export function shortName(path: string): string {
  const named = path.replace(/(?:\/(?:plan|tasks))?\.md(?=$|@[^/]+$)/i, '');
  return named.split('/').findLast(Boolean) ?? path;
}
