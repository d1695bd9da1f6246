import { createRequire } from 'node:module';
import type * as Preset from '@secretlint/secretlint-rule-preset-recommend';

// Runs secretlint's rules on a text. They are called directly: `lintSource` keeps a profile of every call for as long
// as the process lives, searches it on each further call, and cannot be used where the answer is needed at once.

/** The build puts the rules in a file of their own, and names it here. */
declare const KLIQUE_SECRETLINT: string | undefined;
const PACKAGE = '@secretlint/secretlint-rule-preset-recommend';

/** The preset's other rules read files from disk, obey comments in the text, or find less than `find.ts` does. */
const KINDS: Record<string, string> = {
  aws: 'an AWS secret key',
  npm: 'an npm token',
  slack: 'a Slack token',
  sendgrid: 'a SendGrid key',
  shopify: 'a Shopify token',
  github: 'a GitHub token',
  openai: 'an OpenAI key',
  anthropic: 'an Anthropic key',
  linear: 'a Linear key',
  '1password': 'a 1Password token',
};

// These types come from @secretlint/types, which the preset imports and does not list as a dependency.
type Rule = (typeof Preset.rules)[number];
type Source = Parameters<NonNullable<ReturnType<Rule['create']>['file']>>[0];

/** A value that has the shape of a credential. `kind` is as in "a GitHub token". */
export interface Match {
  kind: string;
  value: string;
  start: number;
}

let preset: typeof Preset | undefined;

export function secretlintMatches(content: string, filePath: string): Match[] {
  const file = typeof KLIQUE_SECRETLINT === 'string' ? KLIQUE_SECRETLINT : PACKAGE;
  preset ??= createRequire(import.meta.url)(file) as typeof Preset;
  const matches: Match[] = [];
  for (const rule of preset.rules) {
    const kind = KINDS[rule.meta.id.replace('@secretlint/secretlint-rule-', '')];
    if (!kind) continue;
    const context: Parameters<Rule['create']>[0] = {
      sharedOptions: {},
      createTranslator: () => (id, data) => ({ message: '', messageId: String(id), data }),
      ignore: () => {},
      report({ message, range }) {
        // Some rules give the range of the name in front of the value.
        const value = String(Object.values(message.data ?? {})[0]).trim();
        const start = content.indexOf(value, range[0]);
        if (start >= 0) matches.push({ kind, value, start });
      },
    };
    // The npm rule takes a text with no path for a package.json.
    void rule.create(context, {}).file?.({ content, filePath: filePath || 'output' } as Source);
  }
  return matches;
}
