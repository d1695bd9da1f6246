// As much of `gh api` as klique uses, for the stand-in whose socket is the first argument.
// test/real/forge-github.test.ts runs the same tests with the real gh, which keeps this one honest.
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

const string = { type: 'string' };
const options = { hostname: string, method: string, input: string, include: { type: 'boolean' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [socketPath, , endpoint] = positionals;
const { GH_TOKEN: token, GH_REPO: repository } = process.env;
if (!token) {
  console.error('To get started with GitHub CLI, please run:  gh auth login');
  process.exit(4);
}

const body = values.input && (await text(process.stdin));
const send = (path, headers) =>
  new Promise((resolve) => request({ socketPath, path, method: values.method, headers }, resolve).end(body));
let response = await send(`/${endpoint.replace('{owner}/{repo}', repository)}`, { authorization: `token ${token}` });
if (response.headers.location) response = await send(new URL(response.resume().headers.location).pathname);
const answer = await text(response);
const headers = Object.entries(response.headers).map(([name, value]) => `${name}: ${value}\r\n`);
if (values.include)
  process.stdout.write(`HTTP/1.1 ${response.statusCode} ${response.statusMessage}\n${headers.join('')}\r\n`);
process.stdout.write(answer);
if (response.statusCode > 299 || (endpoint === 'graphql' && JSON.parse(answer).errors)) process.exitCode = 1;
