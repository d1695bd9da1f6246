import type { Finding } from '../plan/lint/lint.ts';
import { oneLine, printable } from '../text/printable.ts';
import { bullets, indent, paragraphs } from '../text/words.ts';
import type { Brief } from './brief.ts';
import { code, fenced, reportSection, section } from './markdown.ts';

export interface PlannerInput {
  feature: string;
  /** The person gave the name, so the planner may pick no other. */
  isNamed: boolean;
  idea: string | null;
  source: { name: string; copy: string; tasks: readonly unknown[] } | null;
  worktree: string;
  /** The file to write, from the worktree's root. */
  plan: string;
  contributing: string | null;
  verify: readonly string[];
  allowChecks: readonly string[];
  feedback: string;
  /** What the planner has asked so far. `answer` is null where the person left it to the planner. */
  answers?: readonly { question: string; answer: string | null }[];
  bin: string;
  reportPath: string;
}

const MAX_FINDINGS = 50;

export const PLAN_TEMPLATE = `# Name of the feature

**Goal:** What will be true when all of this is built, in one sentence.

How it will be built, and the constraints that hold for every task.

## PR 1: What this pull request delivers

What it changes and why, in a sentence or two. The pull request opens with this.

### Task 1: What this commit adds

**Depends on:** none

**Files:**

- Create: \`src/new-file.ts\`
- Modify: \`src/old-file.ts:10-25\`
- Test: \`test/new-file.test.ts\`

**Step 1: The first thing to do**

Exactly what to write, with names, signatures and test cases. Add as many steps as it takes.

**Step 2: Verify**

Run: \`npx vitest run test/new-file.test.ts\`
Expected: PASS

**Step 3: Commit**

\`\`\`bash
git commit -m "feat: what this commit adds"
\`\`\`

**Acceptance Criteria:**

- [ ] Something that a reviewer can see to be true or false

→ Open PR: "The title of the pull request"`;

const FORM = [
  'Every task lies in a `## PR N:` section, also when there is only one. Sections count from 1.',
  'Tasks count from 1 through the whole plan: if PR 1 ends with Task 3, PR 2 starts with Task 4. Steps start again at 1 in each task.',
  'A step is a bold line as shown, not a list item. The last two steps of every task are Verify and then Commit.',
  'Each section ends with one `→ Open PR: "..."` line, after its last task.',
  "A task is one commit, built by an agent that starts fresh and reads little but that task and the plan's opening. So name real files, by their path from the repository's root, and leave nothing to be decided.",
  'List every file that a task changes. klique flags any other.',
  "Word each commit message as the repository's log does.",
  'Plan no step that makes a branch, pushes, merges or publishes. klique does what is needed of that.',
];

const GROUPING = `A pull request is the smallest run of tasks that could be merged and shipped by itself. After its last task the tests, the type checker, the linter and the formatter are all content, nothing is half built, and a reviewer can judge it without reading the next one. Keep unrelated matters in separate pull requests. If you cannot tell whether two belong together, split them.`;

const NEEDS = [
  'Give every task a line such as `**Depends on:** Task 1, Task 3`, or `**Depends on:** none`. klique takes that line as complete, and builds tasks side by side when they need nothing of each other and share no file.',
  'Name only direct needs: the earlier tasks whose code, files or set-up this one uses. Leave out what those need in turn, and a task that merely comes before.',
  'Prefer a wide graph to a long chain. Put shared types and interfaces in a small early task, and let the others build on that rather than on each other.',
  'Tasks that list the same file are built one after another. So give each its own files where the design allows, and gather the edits to an index, a registry or a changelog in one task.',
  'A closing task that tests or documents the whole depends on every task that no other depends on.',
];

const REVIEWS = [
  "A task with no `**Reviews:**` line gets the project's usual reviews. Leave the line out for new logic, and for anything that touches security, stored data, concurrency or a public interface.",
  'Write `**Reviews:** combined`, which is one reviewer for both the task and the code, for a small mechanical change that its check covers, such as a rename or wiring.',
  'Write `**Reviews:** spec` for a task that changes only prose.',
];

const CHECK_RULES = [
  "It is a test, build, lint or type-check tool (`pytest`, `go test ./...`, `npx tsc`), a script or target named like one (`npm run test:unit`, `make lint`, `sh scripts/verify.sh`), or an assertion such as `test -f dist/app.js`. Use this repository's own.",
  "It runs from the repository's root and ends by itself. `cd folder && ...` is fine.",
  'It has no pipe, `;`, redirect, substitution, absolute path, URL or placeholder, and no flag that watches, fixes or writes.',
  'Its `Expected:` line says that it passes. Only the exit status is judged.',
];

const MAY_ASK =
  'You may ask. If a wrong guess would change the plan much and the code does not settle it, report blocked with all your questions at once, and end your turn: you go on when the person has answered. Nobody reads this terminal. Decide small things yourself.';

export const ANSWERED_FEEDBACK =
  '**Go on:** You asked the person, and their answer is below. Whatever you had written is still in the worktree.';

const REPORT = {
  ways: [
    "complete --summary 'the approach, and anything that you assumed'",
    "blocked --issue 'what you need to know'",
    "failed --issue 'why this cannot be planned'",
  ],
  afterwards: 'klique checks the plan, and sends back what it finds.',
  json: '{"status": "complete", "summary": "...", "issues": []}',
};

export function plannerBrief(input: PlannerInput): Brief {
  const { feature, isNamed, idea, worktree, plan, contributing, verify, allowChecks, feedback } = input;
  const report = reportSection(input, REPORT);
  const answers = answersSection(input);
  const whole = paragraphs(
    `# Write the plan for ${feature}`,
    `You are planning a change to the repository in the git worktree ${worktree}. Other agents will build it from your plan, one task at a time.`,
    `Write the plan to ${code(plan)}, which is ${worktree}/${plan}`,
    !isNamed &&
      `The folder's name goes into branch names and commits. If two or three words say it better than ${code(feature)}, write the plan to a new folder of that name beside it instead, in lower case with hyphens.`,
    feedback,
    section('What is wanted', idea && indent(idea, '> '), sourceText(input)),
    answers,
    section(
      'Rules',
      bullets([
        `Read the code first${contributing ? `, and ${code(contributing)}` : ''}, so that the plan fits what is there.`,
        'This worktree has no dependencies installed, so read the scripts and tests rather than run them. The tasks are built in one that is set up.',
        'Write that one file, and build nothing. klique takes only the plan out of this worktree, and makes its tasks.json. Do not commit.',
        MAY_ASK,
      ]),
    ),
    section('The form of the plan', fenced(PLAN_TEMPLATE, 'markdown'), bullets(FORM)),
    section('Which tasks share a pull request', GROUPING),
    section('What a task needs', bullets(NEEDS)),
    section('How closely a task is reviewed', bullets(REVIEWS)),
    section(
      'Checks',
      `Give every Verify step a \`Run:\` command that fails unless the task is done, such as a run of its new test file. The whole suite will not do, since it passes already. klique runs it after the task, but only if all of this holds:\n${bullets(CHECK_RULES)}`,
      allowChecks.length > 0 && `These count too, written exactly so:\n${bullets(allowChecks.map(code))}`,
      verify.length > 0 &&
        `The project's own commands also run after every task, so each task has to leave them passing:\n${bullets(verify.map(code))}`,
    ),
    report,
  );
  return { whole: printable(`${whole}\n`), followUp: printable(`${paragraphs(feedback, answers, report)}\n`) };
}

export function findingsFeedback(path: string, findings: readonly Finding[]): string {
  const lines = findings.map(({ line, message, cure }) => oneLine(`Line ${line}: ${message} ${cure}`));
  return section(
    'What to put right',
    `klique has checked the plan in ${path} and found the following. Edit that file, keep what is sound, and report again.`,
    bullets(lines.slice(0, MAX_FINDINGS)),
    lines.length > MAX_FINDINGS && `There are ${lines.length - MAX_FINDINGS} more, further down.`,
  );
}

/** `fault` completes "Your last turn ...". */
export function reminderFeedback(fault: string): string {
  return `**Reminder:** Your last turn ${fault}. Finish the plan, then report as described below.`;
}

function answersSection({ answers = [] }: PlannerInput): string {
  const rounds = answers.map(({ question, answer }) =>
    paragraphs(
      'You asked:',
      indent(question, '> '),
      answer === null ? 'The person leaves that to you. Decide, and do not ask it again.' : 'The person answered:',
      answer && indent(answer, '> '),
    ),
  );
  return rounds.length > 0 ? section('Your questions, and the answers', ...rounds) : '';
}

function sourceText({ source }: PlannerInput): string {
  if (!source) return '';
  const read = `Read the whole of its copy at ${source.copy}`;
  if (source.tasks.length === 0) {
    return `Plan what the document ${code(source.name)} describes, take the acceptance criteria from it, and name it in the plan's opening. ${read}`;
  }
  return paragraphs(
    `Restructure the plan ${code(source.name)} into the form below, and leave the old file as it is. ${read}`,
    bullets([
      'Keep every task, with its title word for word, its content and its order. klique looks for each title. Items of a checklist may become steps of a task, in the same words.',
      'Keep a finished task finished: end its heading with ✅.',
      'Renumber, group into pull requests, and add what the form needs. Orders in the old plan are for those who build it, not for you.',
    ]),
  );
}
