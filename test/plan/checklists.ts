export const SPEC_KIT = `# Tasks: Orchard ledger

## Format: \`[ID] [P?] Description\`

- [P] means that it can run beside others

## Phase 1: Setup

**Purpose**: An empty project.

- [X] T001 Make the folders
- [ ] T002 [P] Add the linter

## Phase 2: Weighing

### Tests

- [ ] **T003** [P] [US1] Test the scale in
  test/scale.ts
  - [ ] with no crate

### Code

- [ ] T004 [US1] Build the scale (depends on T002, T003)
- [ ] T005 Run \`npm test\`

**Checkpoint**: A crate has a weight.

## Review

- [ ] Every task names a file
`;

export const KIRO = `# Implementation Plan

- [x] 1. Set up the project
  - Make the folders
  - _Requirements: 1.1_

- [ ] 2. Weigh crates
- [x] 2.1 Read the scale
  - _Requirements: 2.1_
- [-] 2.2 Round to kilos
  - _Requirements: 2.2_
- [ ]* 2.3 Test the rounding
  - _Requirements: 2.2_

- [ ] 3. Price crates
  - Multiply the weight by the day's rate
  - [ ]* 3.1 Test the price

- [ ] 4. Measure speed
  - [ ]* 4.1 Time the scale
`;

export const OPENSPEC = `## 1. Ledger

- [x] 1.1 Add the table
- [ ] 1.2a Add the index

## 2. Screens

- [ ] Show the total
- [ ] Run the tests

## 3. Docs

- [ ] Run the tests
`;

export const RALPHEX = `# Weigh crates

## Validation Commands

- \`make test\`

### Task 1: Read the scale

- [ ] add the driver
- [ ] run tests

### Task 2: Round

- [ ] round to kilos
- [ ] run tests

## Post-Completion

- [ ] tell the growers
`;
