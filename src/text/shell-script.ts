/** One line of shell, with its continuations: simple commands and the operators between them. */
export interface Statement {
  text: string;
  comment: string;
  parts: SimpleCommand[];
}

export interface SimpleCommand {
  text: string;
  /** The words without their quotes. Nothing is expanded: `$(...)` and `$NAME` stay as written. */
  words: string[];
  /** The operator that follows: `&&`, `||`, `|`, `;`, `&` or none. */
  operator: string;
  /** Syntax that makes the part more than a program and its arguments. */
  syntax: 'a redirect' | 'a substitution' | 'a subshell or a remark' | 'an unclosed quote' | null;
  heredoc: string | null;
}

interface Cursor {
  source: string;
  at: number;
  /** Brackets and backticks count as operators, so that each command inside them is a part of its own. */
  opensBrackets?: boolean;
}

const SPACE = /(?:[ \t\r]|\\\n){1,200}/y;
const OPERATOR = /&&|\|\||[|;]|&(?!>)/y;
const BRACKET = /\$?\(|[)`]/y;
const HEREDOC = /<<-? ?(?:'([\w-]{1,40})'|"([\w-]{1,40})"|\\?([\w-]{1,40}))/y;
const CAT_HEREDOC = /\$\(\s{0,9}cat <<-? ?['"\\]?([\w-]{1,40})['"]?[ \t]{0,9}\n/y;
const SUBSTITUTION = /\$\([^()\n]{0,200}\)/y;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t' };

/** Splits shell text without running or expanding any of it. Text that is not valid shell still yields statements. */
export function parseScript(source: string): Statement[] {
  return readStatements({ source, at: 0 });
}

/** The words of each simple command, with those in subshells and in substitutions that are not quoted. */
export function allCommands(source: string): string[][] {
  const parts = readStatements({ source, at: 0, opensBrackets: true }).flatMap((statement) => statement.parts);
  return parts.map(({ words }) => words).filter((words) => words.length > 0);
}

function readStatements(cursor: Cursor): Statement[] {
  const statements: Statement[] = [];
  while (cursor.at < cursor.source.length) statements.push(readStatement(cursor));
  return statements.filter(({ parts, comment }) => parts.length > 0 || comment !== '');
}

function readStatement(cursor: Cursor): Statement {
  take(cursor, /[ \t]*(?:\$ )?/y);
  const start = cursor.at;
  const parts: SimpleCommand[] = [];
  const heredocs = new Map<SimpleCommand, string>();
  let end = start;
  for (;;) {
    const part = readPart(cursor, heredocs);
    if (part.text === '' && part.operator === '') break;
    parts.push(part);
    end = cursor.at;
    if (part.operator === '') break;
    if (['&&', '||', '|'].includes(part.operator)) take(cursor, /\s+/y);
  }
  const comment = take(cursor, /#([^\n]*)/y)?.[1]?.trim() ?? '';
  cursor.at++;
  for (const [part, delimiter] of heredocs) part.heredoc = readHeredoc(cursor, delimiter);
  return { text: cursor.source.slice(start, end).trim(), comment, parts };
}

function readPart(cursor: Cursor, heredocs: Map<SimpleCommand, string>): SimpleCommand {
  const part: SimpleCommand = { text: '', words: [], operator: '', syntax: null, heredoc: null };
  let start: number | null = null;
  let end = cursor.at;
  while (cursor.at < cursor.source.length) {
    if (take(cursor, SPACE)) continue;
    if ('\n#'.includes(cursor.source.charAt(cursor.at))) break;
    part.operator = (take(cursor, OPERATOR) ?? (cursor.opensBrackets ? take(cursor, BRACKET) : null))?.[0] ?? '';
    if (part.operator) break;
    start ??= cursor.at;
    const heredoc = (!cursor.opensBrackets || startsHeredoc(cursor)) && take(cursor, HEREDOC);
    if (heredoc) {
      heredocs.set(part, heredoc[1] ?? heredoc[2] ?? heredoc[3] ?? '');
      part.syntax ??= 'a redirect';
    } else if (!take(cursor, /2>&1(?!\w)/y)) part.words.push(readWord(cursor, part));
    end = cursor.at;
  }
  part.text = cursor.source.slice(start ?? end, end);
  return part;
}

function readWord(cursor: Cursor, part: SimpleCommand): string {
  let word = '';
  for (;;) {
    const plain = take(cursor, /[^ \t\r\n|;&<>()'"\\$`]+/y);
    if (plain) word += plain[0];
    else if (take(cursor, /"/y)) word += readQuoted(cursor, part);
    else {
      const piece = readSpecial(cursor, part);
      if (piece === null) return word;
      word += piece;
    }
  }
}

function readSpecial(cursor: Cursor, part: SimpleCommand): string | null {
  // Most words end here, which saves trying each of the patterns below.
  if (' \n'.includes(cursor.source.charAt(cursor.at))) return null;
  if (cursor.opensBrackets && (take({ ...cursor }, BRACKET) || startsHeredoc(cursor))) return null;
  const literal = take(cursor, /'([^']*)'|\\\n|\\(.?)/sy);
  if (literal) return literal[1] ?? literal[2] ?? '';
  const escaped = take(cursor, /\$'((?:[^'\\]|\\.){0,4000})'/sy);
  if (escaped) return (escaped[1] ?? '').replace(/\\(.)/gs, (_, char: string) => ESCAPES[char] ?? char);
  const special = (take(cursor, SUBSTITUTION) ?? take(cursor, /&>|[<>]&?|[$`()']/y))?.[0];
  if (special === undefined) return null;
  if (/^[$`]/.test(special)) part.syntax ??= 'a substitution';
  else if (special === "'") part.syntax ??= 'an unclosed quote';
  else part.syntax ??= '()'.includes(special) ? 'a subshell or a remark' : 'a redirect';
  return special;
}

function readQuoted(cursor: Cursor, part: SimpleCommand): string {
  let text = '';
  while (cursor.at < cursor.source.length) {
    if (take(cursor, /"/y)) return text;
    // A dollar before the closing quote or a bar is the anchor of a test filter, not a variable.
    const plain = take(cursor, /\\\n|\\(["\\$`])|([^"\\$`]+|\\|\$(?=["|)/ ]))/y);
    if (plain) {
      text += plain[1] ?? plain[2] ?? '';
      continue;
    }
    part.syntax ??= 'a substitution';
    const delimiter = take(cursor, CAT_HEREDOC)?.[1];
    if (delimiter) {
      text += readHeredoc(cursor, delimiter);
      take(cursor, /\s{0,200}\)/y);
    } else text += (take(cursor, SUBSTITUTION) ?? take(cursor, /[$`]/y))?.[0] ?? '';
  }
  part.syntax = 'an unclosed quote';
  return text;
}

function readHeredoc(cursor: Cursor, delimiter: string): string {
  const body: string[] = [];
  while (cursor.at < cursor.source.length) {
    const start = cursor.at;
    const line = take(cursor, /([^\n]*)\n?/y)?.[1] ?? '';
    if (line.trim() === delimiter) break;
    if (line.trimStart().startsWith(`${delimiter})`)) {
      cursor.at = start + line.indexOf(')');
      break;
    }
    body.push(line);
  }
  return body.join('\n');
}

/** Whether a here-document starts here and is closed later. `1 << 2` and `<<< word` start none. */
function startsHeredoc(cursor: Cursor): boolean {
  const delimiter = take({ ...cursor }, HEREDOC)
    ?.slice(1)
    .find(Boolean);
  if (!delimiter || cursor.source[cursor.at - 1] === '<') return false;
  return new RegExp(`\\n[ \\t]*${delimiter}(?:$|\\))`, 'm').test(cursor.source.slice(cursor.at));
}

function take(cursor: Cursor, sticky: RegExp): RegExpExecArray | null {
  sticky.lastIndex = cursor.at;
  const match = sticky.exec(cursor.source);
  if (match) cursor.at = sticky.lastIndex;
  return match;
}
