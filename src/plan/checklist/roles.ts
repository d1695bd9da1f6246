import { isClosingList, namesCriteria, namesPersonsChecks } from '../captions.ts';
import { sectionsOver } from '../markdown/sections.ts';
import * as words from '../vocabulary.ts';
import { type Box, topOf } from './boxes.ts';

const PERSONS_TITLE =
  /\buser manual verification\b|^\W*(?:manual(?:ly)?(?: \w+)? (?:verif|test(?:ing|s)?\b(?! \w+ (?:guide|doc))|check|qa\b|smoke|confirm)|(?:manual|human)\W*:|ask (?:the )?user to (?:confirm|verify|test|check))|\(manual(?:ly)?\)\W*$/i;
const BUILDS = new RegExp(`^\\W*(?:task:? )?${words.BUILDING_VERB}`, 'i');
/** "Build passes" and "Delete button works" start like orders, and are none. */
const STATES = /\b(?:pass(?:es)?|succeeds?|works?|completes)\b/i;

/** Whether the box is for the person's own verification. */
export function isPersons(box: Box): boolean {
  if (PERSONS_TITLE.test(box.title)) return true;
  if (box.parent && isPersons(box.parent)) return true;
  // A numbered section may mix tests to write with tests by hand.
  return namesOver(box).some(namesPersonsChecks) && !(box.id !== null && givesOrder(box.title));
}

/** Whether the box is a criterion, or part of a list of things to test. One with an id is an item like its neighbours. */
export function isCriterion(box: Box): boolean {
  const top = topOf(box);
  return top.id === null && !givesOrder(top.title) && namesOver(top).some(namesCriteria);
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
