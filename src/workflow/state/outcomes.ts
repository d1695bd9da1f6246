import * as z from 'zod';
import { alerts } from './alerts.ts';
import { amount, flag, maybeText, text, texts } from './common.ts';
import { variants } from './unions.ts';

// What agents, checks and the person said of some work. The state, its questions and its history all hold these.

export const reviewer = z.enum(['verifier', 'spec-reviewer', 'quality-reviewer', 'reviewer', 'final-reviewer']);
export const role = z.enum(['implementer', ...reviewer.options]);
export const REVIEWERS = reviewer.options;
export type Reviewer = z.infer<typeof reviewer>;
export type Role = z.infer<typeof role>;

/** Which of a role's agents: its own, the one for when that is at a limit, or the stronger one for the last fix round. */
export const agentChoice = z.enum(['own', 'fallback', 'escalated']);
export type AgentChoice = z.infer<typeof agentChoice>;

export const report = z.object({
  status: z.enum(['complete', 'blocked', 'failed', 'approved', 'needs-changes']),
  summary: text,
  issues: texts,
  notes: texts,
  unverified: texts,
  /** From the final reviewer: files whose fix belongs in the commit that caused the fault. */
  fold: texts.optional(),
  /** From an implementer who is blocked: the ids of the earlier tasks whose work it lacks. */
  needs: texts.optional(),
});

/** What an agent wants later agents and the person to know. */
export const agentNotes = z.array(z.object({ by: role, text })).default([]);
export type Report = z.infer<typeof report>;

/** Why an agent's turn gave no report that counts. `AgentStatus` explains each kind. */
export const trouble = variants({
  stuck: { what: text, screen: text },
  limited: { what: text, screen: text },
  lost: { what: text },
  silent: { problem: maybeText },
  /** `second` was reading the same files, and may have been the one. */
  tampered: { second: reviewer.optional() },
});
export type Trouble = z.infer<typeof trouble>;

/** Some tests' names, and the number of all. */
const someTests = z.object({ names: texts, count: amount });

const testCounts = z.object({ passed: amount, failed: amount, skipped: amount });
export type TestCounts = z.infer<typeof testCounts>;

/** The tests that a check ran. `base` is null where the base's are not known, and `gained` and `lost` need names too. */
const checkedTests = testCounts.extend({
  has_names: flag,
  base: testCounts.nullable(),
  gained: someTests.nullable(),
  lost: someTests.nullable(),
});
export type CheckedTests = z.infer<typeof checkedTests>;

const checkResult = z.object({
  command: text,
  scope: z.enum(['task', 'project']),
  passed: flag,
  /** How it ended, as in "exit status 1". */
  ending: text,
  /** The telling lines of a failure. `log` has it all. */
  tail: text,
  log: text,
  /** The log of a failed run, when the check then passed on the same files. */
  flaky_log: text.optional(),
  /** Absent for a check that is no test command, and `unknown` for one whose tests klique cannot see. */
  tests: z.union([checkedTests, z.literal('unknown')]).optional(),
});
export const checks = z.array(checkResult);
export type CheckResult = z.infer<typeof checkResult>;

/** Checks fail on a branch's tip in a fresh worktree, which is `lacking` files that the tasks' worktrees held. */
export const freshFailure = z.object({
  branch: text,
  tip: text,
  failed: checks,
  lacking: texts,
  /** The commands of `verify_delivery`, up to the last that failed. */
  slow: texts.optional(),
  /** They ran in the delivery's own worktree instead. */
  is_in_place: flag.optional(),
});
export type FreshFailure = z.infer<typeof freshFailure>;

/** What keeps a change from being checked. The engine describes those that it finds. `commit` has the task's version. */
export const obstacles = z.array(
  z.union([text, variants({ no_change: {}, conflict: { paths: texts, commit: text } })]),
);
export type Obstacle = z.infer<typeof obstacles>[number];

export const review = z.object({ by: reviewer, tree: z.string(), approved: z.boolean(), issues: texts, notes: texts });
export type Review = z.infer<typeof review>;

/** What a reviewer wants changed. With `second`, two of them do, and the lists are of both. */
export const findings = z.object({ by: reviewer, second: reviewer.optional(), issues: texts, notes: texts });
export type Findings = z.infer<typeof findings>;

/** Why a task went back to its implementer. */
export const feedback = variants({
  checks: { failed: checks },
  obstacles: { problems: obstacles },
  review: findings.shape,
  alerts: { alerts },
  hook: { tail: text, log: text },
  comment: { text },
});
export type Feedback = z.infer<typeof feedback>;

/** The ways in which the person let a task through. */
export const overrides = z.array(
  variants({
    done_by_hand: {},
    failing_checks: { failed: z.array(checkResult.pick({ command: true, ending: true })) },
    open_findings: { by: reviewer },
    accepted: {},
    waived: { by: reviewer },
    deferred: {},
    /** Only its words are known, as from a commit's trailer. */
    quoted: { text },
  }),
);
export type Override = z.infer<typeof overrides>[number];

/** What a task that klique added is to do. `notes` and `note` are the person's words, and `feedback` is the forge's. */
export const assignment = variants({
  findings: { issues: texts, notes: texts, fold: texts.optional() },
  /** `keys` are given when the watch added it, and stand for what it was added for. */
  fix: { feedback: maybeText, note: maybeText, keys: texts.optional() },
  fresh_check: freshFailure.shape,
  quoted: { text },
});
export type Assignment = z.infer<typeof assignment>;
