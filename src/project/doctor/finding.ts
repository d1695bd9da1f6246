import { KliqueError } from '../../errors.ts';
import { withoutCredentials } from '../../forges/address.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { indent } from '../../text/words.ts';

const SECRET_NAME = /TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|_KEY$/i;
// Replacing a value such as "1" would only garble the text.
const MIN_SECRET_LENGTH = 8;

/** These are the items of `klique doctor --json`. A problem would stop a run, and a warning might. */
export interface Finding {
  subject: string;
  level: 'ok' | 'warning' | 'problem';
  text: string;
  cure: string | null;
}

export function ok(subject: string, text: string): Finding {
  return { subject, level: 'ok', text, cure: null };
}

export function warning(subject: string, text: string, cure: string): Finding {
  return { subject, level: 'warning', text, cure };
}

export function problem(subject: string, text: string, cure: string): Finding {
  return { subject, level: 'problem', text, cure };
}

/** A refusal as a finding. Any other error is a fault of klique's, and goes on. */
export function refusal(subject: string, error: unknown): Finding {
  if (!(error instanceof KliqueError)) throw error;
  return problem(subject, error.problem, error.cure);
}

/** What a check finds, or its refusal. */
export async function orRefusal(subject: string, check: () => Promise<Finding | Finding[]>): Promise<Finding[]> {
  return [await check().catch((error: unknown) => refusal(subject, error))].flat();
}

/** A finding as it is told before something starts. */
export function asWarning({ text, cure }: Finding): string {
  return `Warning: ${text}${cure ? `\n${indent(cure)}` : ''}`;
}

/** People paste this output into bug reports, and it quotes other programs. */
export function withoutSecrets(finding: Finding, env: Environment): Finding {
  const secrets = Object.entries(env).filter(
    ([name, value]) => SECRET_NAME.test(name) && value.length >= MIN_SECRET_LENGTH,
  );
  const hide = (text: string) =>
    secrets
      .reduce((rest, [name, value]) => rest.replaceAll(value, () => `[${name}]`), withoutCredentials(text))
      .replace(/\b(\w+)=[^\s&]+/g, (whole, name: string) => (SECRET_NAME.test(name) ? `${name}=…` : whole));
  return { ...finding, text: hide(finding.text), cure: finding.cure && hide(finding.cure) };
}
