import type { Finding } from '../plan/lint/lint.ts';
import { oneLine, printable } from '../text/printable.ts';
import { bullets, paragraphs, someOf } from '../text/words.ts';
import type { SandboxTerms } from '../workflow/state/sandbox.ts';
import type { Brief } from './brief.ts';
import { code, fenced, fileList, quote, reportSection, section } from './markdown.ts';
import { sandboxRule } from './sandbox.ts';

interface Revision {
  others: readonly { name: string; text: string | null }[];
  form: 'prs' | 'headings' | 'other';
  begun: readonly string[];
}

interface PlannerInput {
  sandbox?: SandboxTerms | null;
  feature: string;
  /** The person gave the name, so the planner may pick no other. */
  isNamed: boolean;
  idea: string | null;
  source: { name: string; copy: string; tasks: readonly unknown[] } | null;
  /** With this, the source is changed in place. */
  revision?: Revision | null;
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
const MAX_LISTED = 40;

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

const REVISING = [
  'Make the change that is asked for, and what follows from it, such as the numbers of later tasks and the references to them. It wins over any rule below.',
  'Leave every other line as it is, faults and all. Keep the form that the plan has, and write a new task like its neighbours.',
  'klique knows a task by its title. So keep the title and the done mark of each task that the change does not concern.',
  'Orders in the plan are for those who build it, not for you.',
  'If the plan is as wanted already, change nothing and say so.',
];

const REVISED_NEEDS =
  'A line such as `**Depends on:** Task 1, Task 3`, or `**Depends on:** none`, names all the earlier tasks that it directly needs. Tasks that need nothing of each other may be built side by side.';

const MAY_ASK =
  'You may ask. If a wrong guess would change the plan much and the code does not settle it, report blocked with all your questions at once, and end your turn: you go on when the person has answered. Nobody reads this terminal. Decide small things yourself.';

export const ANSWERED_FEEDBACK =
  '**Go on:** You asked the person, and their answer is below. Whatever you had written is still in the worktree.';

const REPORT = {
  ways: [
    "complete --summary 'the approach' --note 'something that you assumed'",
    "blocked --issue 'what you need to know'",
    "failed --issue 'why this cannot be planned'",
  ],
  advice:
    'Give a `--note` for each assumption, and an `--issue` for each question. The notes are saved beside the plan.',
  afterwards: 'klique checks the plan, and sends back what it finds.',
  json: '{"status": "complete", "summary": "...", "notes": [], "issues": []}',
};

export function plannerBrief(input: PlannerInput): Brief {
  const { revision, feedback } = input;
  const report = reportSection(input, REPORT);
  const answers = answersSection(input);
  const whole = paragraphs(...(revision ? revisionParts(input, revision) : newPlanParts(input)), report);
  return { whole: printable(`${whole}\n`), followUp: printable(`${paragraphs(feedback, answers, report)}\n`) };
}

function newPlanParts(input: PlannerInput) {
  const { feature, isNamed, idea, worktree, plan, feedback } = input;
  return [
    `# Write the plan for ${feature}`,
    `You are planning a change to the repository in the git worktree ${worktree}. Other agents will build it from your plan, one task at a time.`,
    `Write the plan to ${code(plan)}, which is ${worktree}/${plan}`,
    !isNamed &&
      `The folder's name goes into branch names and commits, and ${code(feature)} is only a guess. You may pick a short name, of two or three words in lower case with hyphens, such as \`csv-export\`: write the plan to a new folder of that name beside it instead.`,
    feedback,
    section('What is wanted', idea && quote(idea), sourceText(input)),
    answersSection(input),
    rulesSection(
      input,
      'Write that one file, and build nothing. klique takes only the plan out of this worktree, and makes its tasks.json. Do not commit.',
    ),
    section('The form of the plan', fenced(PLAN_TEMPLATE, 'markdown'), bullets(FORM)),
    section('Which tasks share a pull request', GROUPING),
    section('What a task needs', bullets(NEEDS)),
    section('How closely a task is reviewed', bullets(REVIEWS)),
    checksSection(input),
  ];
}

function revisionParts(input: PlannerInput, { others, form, begun }: Revision) {
  const { idea, source, worktree, plan, feedback } = input;
  const files = others.flatMap(({ name, text }) => (text === null ? [] : name));
  return [
    `# Revise the plan ${oneLine(source?.name ?? plan)}`,
    `The person wants a change to a plan for the repository in the git worktree ${worktree}. Other agents build that plan, one task at a time.`,
    `Write the plan to ${code(plan)}, which is ${worktree}/${plan}`,
    'That file has the plan already. Read all of it, and edit it in place. The person is shown the difference.',
    files.length > 0 &&
      `These files belong to the plan too. Edit or remove them, or add one like them, as the change requires: ${fileList(files.slice(0, MAX_LISTED), files.length)}`,
    feedback,
    section('What is to change', idea && quote(idea)),
    answersSection(input),
    section('How to revise', bullets(REVISING)),
    begun.length > 0 &&
      `A run has begun or committed these tasks. What is committed is not built again, so put further work in a new task:\n${bullets([someOf(begun.map(oneLine), MAX_LISTED)])}`,
    rulesSection(
      input,
      'Change only the plan, and build nothing. klique takes nothing else out of this worktree. Do not commit.',
    ),
    form === 'prs' && section('The form of the plan', fenced(PLAN_TEMPLATE, 'markdown'), bullets(FORM)),
    form !== 'other' && section('In a task that you add or change', bullets([REVISED_NEEDS, ...REVIEWS])),
    form !== 'other' && checksSection(input),
  ];
}

function rulesSection({ contributing, sandbox }: PlannerInput, scope: string): string {
  return section(
    'Rules',
    bullets([
      `Read the code first${contributing ? `, and ${code(contributing)}` : ''}, so that the plan fits what is there.`,
      'This worktree has no dependencies installed, so read the scripts and tests rather than run them. The tasks are built in one that is set up.',
      'A file that a task modifies, and a script that it runs, must exist or be made by then.',
      scope,
      ...(sandbox ? [sandboxRule(sandbox, false)] : []),
      MAY_ASK,
    ]),
  );
}

function checksSection({ verify, allowChecks, revision }: PlannerInput): string {
  return section(
    'Checks',
    `Give every ${revision ? 'task that you add' : 'Verify step'} a \`Run:\` command that fails unless the task is done, such as a run of its new test file. The whole suite will not do, since it passes already. klique runs it after the task, but only if all of this holds:\n${bullets(CHECK_RULES)}`,
    allowChecks.length > 0 && `These count too, written exactly so:\n${bullets(allowChecks.map(code))}`,
    verify.length > 0 &&
      `The project's own commands also run after every task, so each task has to leave them passing:\n${bullets(verify.map(code))}`,
  );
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
      quote(question),
      answer === null ? 'The person leaves that to you. Decide, and do not ask it again.' : 'The person answered:',
      answer && quote(answer),
    ),
  );
  return section('Your questions, and the answers', ...rounds);
}

function sourceText({ source, idea }: PlannerInput): string {
  if (!source) return '';
  const read = `Read the whole of its copy at ${source.copy}`;
  if (source.tasks.length === 0) {
    return `Plan what the document ${code(source.name)} describes, take the acceptance criteria from it, and name it in the plan's opening. ${read}`;
  }
  return paragraphs(
    `Restructure the plan ${code(source.name)} into the form below, and leave the old file as it is. ${read}`,
    bullets([
      idea
        ? 'Do what the request above says, also where it merges, splits, drops, moves or rewords tasks. A task that it does not concern keeps its title and its content.'
        : 'Keep every task, with its title word for word, its content and its order. klique looks for each title.',
      'Items of a checklist may become steps of a task, in the same words.',
      `Keep a finished task finished${idea ? ', unless the request reopens it' : ''}: end its heading with ✅.`,
      'Renumber, group into pull requests, and add what the form needs. Orders in the old plan are for those who build it, not for you.',
    ]),
  );
}
