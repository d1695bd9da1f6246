const GENERIC_NAME = /^(?:plan|plan\.local|tasks)\.md$/i;
const LEADING_DATE = /^(?:\d{4}-\d{2}-\d{2}|(?:19|20)\d{6})[-_ ](?=.)/;

/** A plan's short name, for branches and commit messages. */
export function topicOf(path: string): string {
  const names = path.split('/').filter((name) => name !== '' && name !== '.' && name !== '..');
  const file = names.at(-1) ?? '';
  const folder = GENERIC_NAME.test(file) ? names.at(-2) : undefined;
  const stem = file.replace(/(?<=.)(?:\.local)?\.[A-Za-z]{1,10}$/, '');
  return (folder ?? stem).replace(LEADING_DATE, '');
}
