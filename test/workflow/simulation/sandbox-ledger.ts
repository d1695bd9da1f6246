import { deepStrictEqual, ok } from 'node:assert';
import { describeQuestion } from '../../../src/wording/questions.ts';
import type { Action } from '../../../src/workflow/events.ts';
import type { OpenQuestion } from '../../../src/workflow/queries.ts';
import type { SandboxTerms } from '../../../src/workflow/state/sandbox.ts';
import type { Run } from '../../../src/workflow/state.ts';
import type { Ledger } from './ledger.ts';
import type { Random } from './random.ts';

const HOSTS = ['a.test', 'b.test'];
const PLACES = ['~/a', '~/b'];

export function someTerms(random: Random): SandboxTerms {
  const some = (all: string[]) => all.filter(() => random.chance(0.3));
  const network = () => random.pick(['open', 'off', some(HOSTS)] as const);
  return {
    enabled: random.chance(0.75),
    network: network(),
    agent_network: network(),
    writable: some(PLACES),
    readable: some(PLACES),
    hidden: some(PLACES),
    variables: some(['TOKEN']),
    wrapper: random.chance(0.1) ? '~/wrapper' : null,
  };
}

/** Judges that project code can never do more than the person last agreed to. */
export class SandboxLedger {
  /** Null with no sandbox, where it can do anything. */
  private freedoms: string[] | null = null;

  constructor(private readonly ledger: Ledger) {}

  get isOn(): boolean {
    return this.freedoms !== null;
  }

  /** `isBound`: no start question is to come, which would show the sandbox as it then is. */
  took(action: Action, answered: OpenQuestion | undefined, run: Run, isBound: boolean): void {
    const { flags } = this.ledger;
    ok(run.flags.sandbox === flags.sandbox, 'the run has lost its --sandbox or --no-sandbox');
    const [had, terms] = [this.freedoms, run.settings.sandbox];
    const has = (flags.sandbox ?? terms.enabled) ? freedomsOf(terms) : null;
    this.freedoms = has;
    const { question } = run;
    if (question?.kind === 'start' && question.cause.kind === 'run') {
      const shown = question.cause.sandbox;
      deepStrictEqual(shown && shown !== 'off' ? freedomsOf(shown) : null, has, 'the start shows another sandbox');
    }
    const isYes = answered?.kind === 'changed' && action.type === 'answered' && action.choice === 'yes';
    const isAllowed = isYes
      ? describeQuestion(answered).text.includes('sandbox')
      : action.type === 'run_requested' && action.flags.sandbox === false;
    if (!had || !isBound || isAllowed) return;
    ok(has, 'the sandbox is off, and nobody was asked');
    for (const freedom of has) ok(had.includes(freedom), `the sandbox lets through ${freedom}, and nobody was asked`);
  }
}

function freedomsOf({
  network,
  agent_network: ofAgents,
  writable,
  readable,
  hidden,
  variables,
  wrapper,
}: SandboxTerms) {
  const hostsOf = (net: SandboxTerms['network']) =>
    net === 'open' ? [...HOSTS, 'any host'] : net === 'off' ? [] : net;
  return [
    ...hostsOf(network).map((host) => `a check to ${host}`),
    ...hostsOf(ofAgents).map((host) => `an agent to ${host}`),
    ...writable.map((path) => `writing to ${path}`),
    ...readable.map((path) => `reading the credentials in ${path}`),
    ...PLACES.filter((path) => !hidden.includes(path)).map((path) => `reading ${path}`),
    ...variables,
    `whatever ${wrapper ?? 'bubblewrap'} does`,
  ];
}
