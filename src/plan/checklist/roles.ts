import { isClosingList, namesCriteria, namesFeature, namesPersonsChecks } from '../captions.ts';
import { sectionsOver } from '../markdown/sections.ts';
import * as words from '../vocabulary.ts';
import { type Box, topOf } from './boxes.ts';

const PERSONS_TITLE =
  /\buser manual verification\b|^\W*(?:manual(?:ly)?(?: \w+)? (?:verif|test(?:ing|s)?\b|check|qa\b|smoke|confirm)|(?:manual|human)\W*:|ask (?:the )?user to (?:confirm|verify|test|check))|\(manual(?:ly)?\)\W*$/i;
const BUILDS = new RegExp(`^\\W*(?:task:? )?${words.BUILDING_VERB}`, 'i');
/** "Build passes" and "Delete button works" start like orders, and are none. */
const STATES = /\b(?:pass(?:es)?|succeeds?|works?|completes)\b/i;

const CHECKS =
  /`|^\W*(?:verify|check|confirm|ensure|run|test|all|no)\b|\b(?:pass(?:es)?|succeeds?|works?|is|are|can|\w+ly)\b/i;
const RUNS = /^\W*(?:re-?)?(?:run|execute)\b/i;
const BY_EYE = /\b(?:browser|visual(?:ly)?|click|tap|look|by hand|device)\b/i;
const MIXED = /(?: and | ?[&+/] ?)(?!manual|verif|test|qa\b|validat)\w/;

/** Whether the box is for the person's own verification. */
export function isPersons(box: Box): boolean {
  if (PERSONS_TITLE.test(box.title) && !namesFeature(box.title)) return true;
  if (box.parent && isPersons(box.parent)) return true;
  const heading = namesOver(box).find(namesPersonsChecks);
  if (heading === undefined) return false;
  // The numbers of a plain list only order the steps of a test.
  if (box.id === null || /^\s*\d/.test(box.line.text)) return true;
  // A numbered item is work unless it is plainly not: its section may mix in tests to write, commands and chores.
  return BY_EYE.test(box.title)
    ? !givesOrder(box.title)
    : !(givesOrder(box.title) || RUNS.test(box.title) || MIXED.test(heading));
}

/** Whether the box is a criterion, or part of a list of things to test. One with an id is an item like its neighbours. */
export function isCriterion(box: Box): boolean {
  const top = topOf(box);
  // "Validation" alone is also the name of a feature.
  const isOver = (name: string) => namesCriteria(name) && (name !== 'validation' || CHECKS.test(top.title));
  return top.id === null && !givesOrder(top.title) && namesOver(top).some(isOver);
}

/** Whether the words tell their reader to build something. */
export function givesOrder(title: string): boolean {
  return BUILDS.test(title) && !STATES.test(title);
}

function namesOver({ subject, section }: Box): string[] {
  if (section && isClosingList(section)) return [];
  const over = sectionsOver(section);
  // The document's title names no list.
  return [...(over.length > 0 || subject !== section?.name ? [subject] : []), ...over.map(({ name }) => name)];
}
