/** Plans with no task headings, each in the manner of one tool. */

export const PHASED = `# Crate search Implementation Plan

## Overview

Find a crate by its label.

## Phase 1: Index the labels

### Changes Required:

#### 1. The index

**File**: \`src/index.js\`

#### 2. Its loader

### Success Criteria:

#### Automated Verification:

- [ ] The readme is there: \`test -f README.md\`
- [ ] \`LabelIndex\` is exported

#### Manual Verification:

- [ ] A large orchard is still quick: \`npm run test:big\`

## Phase 2: Add the search box

Put it above the list.

## Testing Checklist

- [ ] An empty search shows every crate
`;

export const PLAN_MODE = `# Steadier scales

## Context

1. A reading jumps.
2. Pickers weigh twice.

## Changes

### 1. Round the reading

In \`src/scale.js\`.

### 2. \`src/display.js\`

Show whole grams.

## Verification

1. \`npm test\`
2. Put a crate on the scale.
`;

export const EXEC_PLAN = `# Undo for the ledger

## Progress

- [x] (2026-01-05 09:00Z) Drafted milestones 1-3.
- [x] (2026-01-05 10:00Z) Milestone 1: Keep a history.
- [ ] Milestone 2: Undo an entry.
- [ ] M3: Add the key.

## Plan of Work

### Milestone 1: History

Push each change on a stack.

### Milestone 2: Undo

Pop the stack.

### Milestone 3: Key

Bind Ctrl-Z.
`;

export const TO_DOS = `# Orchard visits

## Phase 1: Visit tables

## Phase 2: Booking form

## Future work

Gift cards.

### To-dos

- [x] Create the tables for visits
- [ ] Build the booking form
- [ ] Mail a receipt
`;

export const STORIES = `# PRD: Crate commands

## User Stories

### US-001: Add a crate

**Acceptance Criteria:**
- [x] It is stored

### US-002: Remove a crate

**Acceptance Criteria:**
- [x] It is gone
- [ ] Typecheck passes

## Open Questions

1. Add a bin?
2. Add a limit?
`;

export const TRACK = `# Plan: Crates

## Phase 1: Counting

- [ ] Task: Add the crate type
- [ ] Task: Conductor - User Manual Verification 'Counting'

## Phase 2: Selling

- [ ] Task: Add the price
`;
