import { type Section, sectionsOver } from './markdown/sections.ts';
import * as words from './vocabulary.ts';

// What a heading's name says of the text under it. Names are in lower case.

const WORK = new RegExp(
  [
    '^(?:(?!next |future |no )[\\w/&-]+ ){0,3}(?:implementation|steps|changes|tasks|fixes|milestones|stories|roadmap|breakdown|work|approach)\\b',
    '^(?:(?:the|detailed|proposed|action|execution|work|build|fix|migration|refactor\\w*|development|phased) )?plan\\b',
    '^(?:proposed |the )?(?:solution|fix)\\b|^(?:build|execution) (?:order|sequence)|^order of|^step[ -]by[ -]step',
    '^files to (?:create|modify|change)|^to-? ?dos?\\b|^\\w+ phases\\b',
    words.WORK,
  ].join('|'),
);
const CRITERIA =
  /^(?:(?:\w+ )?(?:acceptance|success|exit|completion) (?:criteria|metrics|checklist)|acceptance|(?:definition of done|done when)|(?:automated |final |end-to-end |post-implementation |how to |what to )?(?:verif(?:y|ication)|validation)(?:$| ?[(&/]| and | (?:checklist|plan|steps|strategy|criteria|commands))|(?:test(?:ing)?|qa|review|quality) (?:checklist|plan|strategy|scenarios|cases|checks|gates)|验收|驗收|验证|検証|完了条件)/;
const PERSONS =
  /^(?:[\w-]+ )?manual(?:ly)?(?: \w+)? ?(?:verif|test|check|qa\b|review|smoke|validat)|^manual$|\(manual\)|\bask (?:the )?user\b|^(?:user|human) (?:to |manual )?(?:confirm|verif|acceptance test|sign-?off)|\bverify (?:manually|by hand)|^uat\b|手动(?:验证|测试)|手動(?:確認|テスト)/;
const BACKGROUND = new RegExp(
  [
    '^(?!implementation (?:strategy|overview|timeline))(?:(?:global|solution|key|technical|design|architecture|architectural|open|known|executive|project|potential|additional|important|other|final|implementation|dev|revision|self)[ -]){0,2}(?:context|overview|summary|background|introduction|purpose|problems?|motivation|goals?|objectives?|non-?goals|scope|decisions?|questions?|risks?|notes?|assumptions|constraints|considerations|principles|guidelines|conventions|references?|sources|dependenc\\w+|prerequisites|requirements|architecture|findings|discoveries|limitations|benefits|trade-?offs|alternatives|timeline|review|appendix|status|history|glossary|strategy|enhancements|recommendations?|table of contents|agent record)\\b',
    '^(?:current|existing|desired|expected|estimated?|root cause|why|how it works|what we.re not|what (?:this|is) .*not|not (?:in|doing)|out[ -]of[ -]scope|future|deferred|follow-?ups?|next steps|post-|rollback|rollout|roll-?out|testing|test\\b|edge cases|(?:parallel )?examples?|technical details|usage|(?:\\w+ )?algorithm|user flow|data flow|options?\\b|approaches|progress|surprises|outcomes|artifacts|idempotence|interfaces|change ?log|tech(?:nology)? stack|(?:critical|key) files|files? (?:structure|map|summary|list|inventory|changed)|steps to reproduce|reproduction|breaking changes|summary of)',
    '^(?:if (?:it|this|something|anything) |troubleshooting|qa results)|[(—–-] ?(?:rejected|not chosen|discarded)\\)?$',
    '^(?:背景|概述|概要|目标|目的|风险|リスク|现状|現状)',
  ].join('|'),
);

/** "Manual review queue" and "Manual check-in" are things to build. */
const FEATURE =
  /\b(?:verif|test|check|review|validat|confirm)(?:(?<=check)-?(?:in|out)\b|\w* (?:\w+ (?:guide|doc)|(?:runner|harness|script|queue|screen|page|button|form|endpoint|api|email|service|table)s?\b))/i;

type Role = 'work' | 'background';

/** The role that the section's own heading gives it, if any. */
export function ownRoleOf({ name }: Section): Role | null {
  if (BACKGROUND.test(name) || namesCriteria(name) || namesPersonsChecks(name)) return 'background';
  return WORK.test(name) ? 'work' : null;
}

/** The innermost of this section and those over it that has a role of its own. */
export function roleOver(section: Section | null): { role: Role; section: Section } | null {
  for (const over of sectionsOver(section)) {
    const role = ownRoleOf(over);
    if (role) return { role, section: over };
  }
  return null;
}

/** Criteria and test lists say what holds once the work is done. */
export function namesCriteria(name: string): boolean {
  return CRITERIA.test(name);
}

export function namesPersonsChecks(name: string): boolean {
  return PERSONS.test(name) && !namesFeature(name);
}

/** Whether the first words, which sound like a check by hand, name a feature. */
export function namesFeature(text: string): boolean {
  const opening = text.slice(0, 60);
  return !/^\W*manually|:/i.test(opening) && (FEATURE.exec(opening)?.index ?? Infinity) < 12;
}

/** Cursor ends a plan with its to-dos, which are no part of the section that they happen to be under. */
export function isClosingList({ name, level, end }: Section): boolean {
  return name === 'to-dos' && level === 3 && end === Infinity;
}
