import { givesOrder } from '../checklist/roles.ts';
import type { Section } from '../markdown/sections.ts';
import * as words from '../vocabulary.ts';
import { stageHeadOf } from './stages.ts';

/** What a document says that it is. One that is `doubtful` may describe a process, or plan a feature of that name. */
export type Genre = 'plan' | 'prd' | 'other' | 'doubtful' | 'unknown';

const PLAN = new RegExp(`${words.PLAN}|\\bimplementation(?: guide| spec\\w*|\\W*$|:)`, 'i');
const KIND =
  '(?:design|spec|specification|proposal|rfc|adr|review|research|analysis|audit|report|retrospective|post-?mortem|requirements|summary|guide|tutorial|runbook|playbook|(?:research|work|dev|development|experiment|progress) (?:log|journal|diary))';
/** The word names the document only at an end of the title: "The review button" may be a plan. */
const OTHER = new RegExp(
  `^\\W*(?:[\\w.:]+ ){0,2}${KIND}(?:[ -]?\\d+)?(?: doc\\w*)? ?[:：—–]|^how to\\b|\\b${KIND}(?: doc\\w*| notes)?(?: ?\\(.*\\)| v[\\d.]+)?\\W*$|(?:设计|設計|规格|仕様|설계)(?:文档|書| 문서|规格)?\\W*$`,
  'i',
);
/** "Weekly sales report" may be what a plan builds. */
const MAY_BE_FEATURE = /\b(?:report|summary|review|analysis|audit|guide|tutorial)\W*$/i;
/** The first word of "Build flow" or "Setup guide" is a noun, and gives no order. */
const TOPIC =
  /^\W*(?:build|setup|install|upgrade|update|change|merge|document) (?:flow|workflow|pipeline|process|system|stages|guide|instructions|log|notes|history)\b[^:—–]{0,15}$/i;
const DOUBTFUL =
  /\b(?:redesign|workflows?|process|lifecycle|rules|guide(?:lines)?|standards|conventions|protocol|architecture|overview|reference|readme|documentation|instructions|checklist|set-?up|installation|getting started|quick ?start|template|command|skill|agent)\b/i;

export function genreOf(sections: readonly Section[]): Genre {
  const top = sections.filter(({ level }) => level === 1).slice(0, 2);
  // Where the phases are `#` headings, the first of them is no title.
  const isUntitled = top.length > 1 && top.every(({ text }) => stageHeadOf(text));
  const titles = isUntitled ? [] : top.map(({ text }) => text.slice(0, 300));
  const [title = ''] = titles;
  const isTopic = TOPIC.test(title);
  if ((givesOrder(title) && !isTopic) || (PLAN.test(title) && !/^\W*(?:\w+ )?review\b/i.test(title))) return 'plan';
  if (/\bprd\b|product requirements/i.test(title)) return 'prd';
  const has = (name: RegExp) => sections.some((section) => name.test(section.name));
  const isShapedAsPlan = has(/^changes required/) || (has(/^context$/) && has(/^verification/));
  if (OTHER.test(title)) return isShapedAsPlan && MAY_BE_FEATURE.test(title) ? 'doubtful' : 'other';
  if (isShapedAsPlan || titles.some((text) => PLAN.test(text))) return 'plan';
  return isTopic || DOUBTFUL.test(title) ? 'doubtful' : 'unknown';
}
