import { type Command, InvalidArgumentError } from 'commander';

const main = () => import('../../web/main.ts');

const portNumber = (text: string) => {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number up to 65535, or 0 for any free port.');
};
const address = (text: string) => {
  // Node takes an empty one for every address.
  if (text.trim()) return text.replace(/^\[(.*)\]$/, '$1');
  throw new InvalidArgumentError('Give an address of this machine.');
};

export function defineWeb(program: Command): void {
  const web = program
    .command('web')
    .description('review and answer from a browser or a phone')
    .enablePositionalOptions()
    .option('--port <port>', 'the port to listen on (default: 7437)', portNumber)
    .option('--host <address>', 'listen there, in plain HTTP, and not on loopback', address)
    .option('--json', 'print the pairing link as JSON')
    .action(async (options) => (await main()).serveWeb(options));
  web
    .command('list')
    .description('list the paired browsers')
    .option('--json', 'print JSON')
    .action(async (options) => (await main()).listPairings({ ...web.opts(), ...options }));
  web
    .command('revoke')
    .description('unpair a browser, at once')
    .argument('[pairing]')
    .option('--all', 'all of them')
    .action(async (id, options) => (await main()).revokePairing(id, options));
}
