import { parseScript } from '../../text/shell-script.ts';
import { holdsRunner, MAX_COMMAND_CHARS } from '../checks/allow-list.ts';
import { checksOf } from '../checks/checks.ts';
import type { RunLine } from '../checks/run-lines.ts';
import { isShell } from '../checks/shell-blocks.ts';
import type { ShellBudget } from '../checks/shell-budget.ts';
import { isRunner } from '../checks/test-runners.ts';
import { codeSpans, itemText } from '../markdown/inline.ts';
import { scanLines } from '../markdown/scan.ts';
import type { ReadOptions, Task } from '../model.ts';
import { passageOfRuns } from '../task/steps.ts';

/** Where a bare command ends and the words on its result begin. */
const RESULT = / (?:(?:passes|succeeds|compiles|completes|exits|fails|should|must)\b|[—–→(]|-- (?:must|should|all)\b)/;
const WRITES_RED_TESTS = /\b(?:[Ww]rite|[Aa]dd|[Cc]reate) (?:the |a )?failing\b.{0,40}\btests?\b|\bRED\b/;
const TURNS_GREEN = /\b(?:green|pass|implement)/i;

/** The checks among the commands that some prose names. The allow-list decides, as it does for a "Run:" line. */
export function checksIn(
  texts: readonly string[],
  title: string,
  budget: ShellBudget,
  options: ReadOptions,
): Pick<Task, 'checks' | 'leftOut' | 'endsRed'> {
  const runs = texts.flatMap((text) => runsIn(text, options)).filter(({ script }) => budget.spendOn(script));
  // A criterion may say that a command fails on bad input, so only the title tells that the task ends red.
  const endsRed = WRITES_RED_TESTS.test(title) && !TURNS_GREEN.test(title);

  const judged = endsRed ? runs.map((run) => ({ ...run, expected: 'FAIL' })) : runs;
  return { ...checksOf([passageOfRuns(judged, 0)], options), endsRed };
}

function runsIn(text: string, { allowChecks = [] }: ReadOptions): RunLine[] {
  return scanLines(text).lines.flatMap(({ block, fenced, text: line }): RunLine[] => {
    if (block) return isShell(block) ? [{ script: block.code.trim(), remark: '', expected: null }] : [];
    if (fenced) return [];
    const item = itemText(line);
    const spans = codeSpans(item);
    if (spans.length === 0) {
      const [script = ''] = item.replace(/^run:? /i, '').split(RESULT, 1);
      const isCommand = allowChecks.includes(script) || isBareCommand(script);
      return isCommand ? [{ script, remark: item.slice(item.indexOf(script) + script.length), expected: null }] : [];
    }
    return spans.flatMap(({ code, start, end }, index) => {
      const lead = item.slice(spans[index - 1]?.end ?? 0, start).replace(/^.*\. /s, '');
      const remark = `${lead} ${item.slice(end, spans[index + 1]?.start)}`;
      const isTold = /\brun:? $/i.test(lead) || allowChecks.includes(code);
      // "Add `vitest` to the project" and "`npm run lint` is removed" name a runner without asking for a run.
      const isChecked =
        /^\W*(?:and |then |verify |confirm )?(?:that )?$/i.test(lead) &&
        !/^ (?:is|are|script|command)\b/.test(item.slice(end));
      return isTold || (isChecked && hasRunner(code)) ? [{ script: code, remark, expected: null }] : [];
    });
  });
}

function hasRunner(script: string): boolean {
  return script.includes(' ') && script.length <= MAX_COMMAND_CHARS && parseScript(script).some(holdsRunner);
}

/** Without backticks, "npm test shows no errors" is told from a command by the plain words after its runner. */
function isBareCommand(script: string): boolean {
  if (!/^[\w.]/.test(script) || /[\w)]\.$/.test(script) || !hasRunner(script)) return false;
  const isProse = (word: string, at: number, words: string[]) =>
    /^\p{L}+,?$/u.test(word) && !words[at - 1]?.startsWith('-') && isRunner(words.slice(0, at));
  return parseScript(script).every(({ parts }) => parts.every(({ words }) => !words.some(isProse)));
}
