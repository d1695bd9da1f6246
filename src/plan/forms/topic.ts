import { slug } from '../../text/words.ts';

/** Claude Code names its plans with random words. */
const NAMELESS = /(?:^|\/)(?:\.claude\/(?:plans\/[a-z]+-[a-z]+ing-[a-z]+(?:-agent-\w+)?|plan)|plan\.plan)\.md$/i;
const NAMED = [
  // GSD: 01-ledger/01-02-PLAN.md is the second plan of the ledger.
  [/(?:^|\/)\.planning\/.*?([^/]+)\/(?:[\w.]+-(\d+)-|[\w-]*)PLAN\.md$/i, '$1-$2'],
  // Cursor: crate_import_0a1b2c3d.plan.md
  [/([^/]+?)(?:[_-][\da-f]{8})?\.plan\.md$/i, '$1'],
  [/(?:^|\/)prd-([^/]+)\.md$/i, '$1'],
  [/([^/]+)\.story\.md$/i, 'story-$1'],
] as const;

/** A short name for a plan whose tool gives its file a poor one. Null when the file's name will do. */
export function topicOfForm(path: string, title: string | null): string | null {
  if (NAMELESS.test(path)) {
    const subject = (title ?? '').replace(/^(?:implementation )?plan\b\W*|\W*\b(?:implementation )?plan$/gi, '');
    return subject ? slug(subject, 'plan').split('-').slice(0, 6).join('-') : null;
  }
  for (const [pattern, topic] of NAMED) {
    const [ending] = pattern.exec(path) ?? [];
    if (ending) return ending.replace(pattern, topic).replace(/-$/, '');
  }
  return null;
}
