import type * as z from 'zod';
import { DEFAULTS } from '../../src/project/config/schema.ts';
import { SETTINGS_BY_TOPIC } from '../../src/project/config/settings.ts';
import { alternatives, code, table } from './markdown.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const TOPICS: Record<keyof typeof SETTINGS_BY_TOPIC, { title: string; pages: string }> = {
  agents: { title: 'Agents', pages: '[Agents](agents.md)' },
  checks: {
    title: 'Checks and alerts',
    pages: '[Checks](checks.md), [Worktrees](worktrees.md) and [Alerts](alerts.md)',
  },
  reviews: { title: 'Reviews and gates', pages: '[Running a plan](running.md)' },
  plans: { title: 'Plans and commits', pages: '[Plans](plans.md), [Trackers](trackers.md) and [Commits](commits.md)' },
  speed: { title: 'Speed', pages: '[Going faster](fast.md)' },
  unattended: { title: 'Unattended runs', pages: '[Unattended runs](unattended.md)' },
  notifications: { title: 'Notifications', pages: '[Notifications](questions.md#notifications)' },
  pullRequests: {
    title: 'Pull requests',
    pages: '[Pull requests](pull-requests.md), [Forges](forges.md) and [Watching pull requests](watch.md)',
  },
  screen: { title: 'The screen', pages: '[The screen](tui.md)' },
  sandbox: { title: 'The sandbox', pages: '[The sandbox](sandbox.md)' },
  hosts: { title: 'Hosts', pages: '[On another machine](remote.md)' },
};

const HEADS = ['setting', 'type', 'default', 'meaning'];
/** A bound from this size up only guards against overflow, and would mislead as a range. */
const HUGE = 1_000_000;

/** Throws when a setting has no description. */
export function settingReference(config: Schema): string[] {
  const defaults = new Map(Object.entries(DEFAULTS));
  return (Object.keys(TOPICS) as (keyof typeof TOPICS)[]).flatMap((topic) => {
    const settings = propertiesOf(config).filter(([name]) => name in SETTINGS_BY_TOPIC[topic]);
    const rows = settings.flatMap(([name, schema]) => rowsOf(name, schema, { value: defaults.get(name) }));
    const { title, pages } = TOPICS[topic];
    return [`## ${title}`, `See ${pages}.`, table(HEADS, rows), ...settings.flatMap(tablesByKind)];
  });
}

/** The setting's own row, and then those of the settings inside it. */
function rowsOf(name: string, schema: Schema, fallback: { value?: unknown; isRequired?: boolean } = {}): string[][] {
  const described = [schema, ...(schema.anyOf ?? [])].find(({ description }) => description);
  if (!described?.description) throw new Error(`The setting ${name} has no description. Give its schema one.`);
  const [meaning = '', told] = described.description.split(' By default, ');
  const byDefault = fallback.isRequired ? 'required' : (told?.replace(/\.$/, '') ?? literal(fallback.value));
  const entry = entryOf(described);
  return [
    [code(name), typeOf(schema), byDefault, meaning],
    ...rowsInside(`${name}.`, described),
    ...(entry ? rowsInside(`${name}.NAME.`, entry) : []),
  ];
}

function rowsInside(prefix: string, schema: Schema): string[][] {
  return propertiesOf(schema)
    .filter(([key]) => key !== 'kind')
    .flatMap(([key, inner]) => rowsOf(prefix + key, inner, { isRequired: schema.required?.includes(key) }));
}

/** A table for each kind of entry, where entries differ by their `kind`, as hosts do. */
function tablesByKind([name, schema]: [string, Schema]): string[] {
  return (entryOf(schema)?.oneOf ?? []).flatMap((variant) => {
    const kind = new Map(propertiesOf(variant)).get('kind')?.const;
    const lead = `The settings of ${code(`${name}.NAME`)} with ${code(`"kind": "${kind}"`)}:`;
    return [`### ${kind}`, lead, table(HEADS, rowsInside('', variant))];
  });
}

function typeOf(schema: Schema): string {
  if (schema.anyOf) return alternatives(schema.anyOf.flatMap((one) => valuesOf(one) ?? typeOf(one)));
  const values = valuesOf(schema) ?? valuesOf(entryOf(schema));
  switch (schema.type) {
    case 'array':
      return `list of ${valuesOf(schema.items)?.join(', ') ?? 'strings'}`;
    case 'object':
      return values ? `object of ${alternatives(values)}` : 'object';
    case 'integer':
      return (schema.maximum ?? HUGE) < HUGE ? `${schema.minimum} to ${schema.maximum}` : `${schema.minimum} or more`;
    default:
      return values ? alternatives(values) : schema.format === 'uri' ? 'URL' : String(schema.type);
  }
}

function literal(value: unknown): string {
  if (value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0)) return '';
  return code(typeof value === 'string' ? value : JSON.stringify(value).replaceAll('","', '", "'));
}

const isSchema = (value: unknown): value is Schema => typeof value === 'object' && value !== null;
const valuesOf = (schema: unknown) => (isSchema(schema) ? schema.enum?.map((value) => code(String(value))) : undefined);
const entryOf = ({ additionalProperties: entry }: Schema) => (isSchema(entry) ? entry : undefined);
const propertiesOf = ({ properties = {} }: Schema) =>
  Object.entries(properties).filter((property): property is [string, Schema] => isSchema(property[1]));
