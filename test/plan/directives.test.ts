import { expect, it } from 'vitest';
import { withoutDirectives } from '../../src/plan/directives.ts';
import { fence } from './fixtures.ts';

it.each([
  '> **For Claude:** REQUIRED SUB-SKILL: Use superpowers:executing-plans',
  '> **For agentic workers:** work through this\r\n> with subagent-driven-development.',
  'Use the executing-plans skill for all of this.',
  '→ Open PR: "Count crates"',
])('drops %j and nothing around it', (directive) => {
  expect(withoutDirectives(`# A \r\n${directive}\r\n\r\nB`)).toBe('# A \r\n\r\nB');
});

it('keeps the rest of a quote that holds a directive', () => {
  const note = '> **Note:** weights are in grams.\n';
  expect(withoutDirectives(`> Use superpowers:executing-plans.\n${note}`)).toBe(note);
});

it.each([
  fence('md', '> For Claude: Use superpowers:executing-plans', '→ Open PR: "a"'),
  '- Modify: `skills/executing-plans/SKILL.md`',
  'Explain when to use executing-plans in the guide.',
  '\uFEFF> **For Claude:** keep functions short.\n',
])('keeps %j', (text) => {
  expect(withoutDirectives(text)).toBe(text);
});
