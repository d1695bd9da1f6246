import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { findSecrets } from '../../src/secrets/find.ts';
import { maskSecrets } from '../../src/secrets/mask.ts';
import { scanFile } from '../../src/secrets/scan.ts';
import { githubToken, noise, PASSWORD } from '../support/fake-keys.ts';

const TOKEN = githubToken();
const kindsIn = (text, path = 'a.js') => findSecrets(text, path).map(({ kind }) => kind);

test.each([
  ['a GitHub token', 'X', TOKEN],
  ['a GitHub token', 'X // secretlint-disable-line', TOKEN],
  ['a GitHub token', '\x1b[31mX\x1b[0m', TOKEN],
  ['a GitHub token', '"one\\nX"', `github_pat_${noise(82)}`],
  [
    'an AWS key id',
    'id = "X"',
    `AKIA${noise(16)
      .toUpperCase()
      .replace(/[0189]/g, '2')}`,
  ],
  ['an AWS secret key', 'aws_secret_access_key = X', noise(40)],
  ['an OpenAI key', 'X', `sk-proj-${noise(100)}`],
  ['an API key', 'X', `sk-${noise(48)}`],
  ['an Anthropic key', 'X', `sk-ant-api03-${noise(93)}AA`],
  ['an Anthropic key', 'X', `sk-ant-oat01-${noise(95)}`],
  ['a Slack token', 'X', ['xoxb', '2048613579', '4096246813', noise(24)].join('-')],
  ['a Stripe key', 'X', `sk_live_${noise(24)}`],
  ['a Google key', 'X', `AIza${noise(35)}`],
  ['a password in a URL', 'postgres://app:X@db.orchard.io/shop', PASSWORD],
  ['a password in a URL', 'redis://:X@10.1.2.3:6379', PASSWORD],
])('%s is found and masked in %j', (kind, form, value) => {
  const text = `before\n${form.replace('X', value)}\nafter`;
  expect(findSecrets(text, 'a.js')).toMatchObject([{ kind, value }]);
  expect(maskSecrets(text)).toBe(text.replace(value, `${value.slice(0, 4)}[masked]`));
});

test.each([
  ['rsa', { modulusLength: 1024 }, { type: 'pkcs1' }],
  ['ec', { namedCurve: 'P-256' }, { type: 'sec1' }],
  ['ed25519', {}, { type: 'pkcs8' }],
  ['rsa', { modulusLength: 1024 }, { type: 'pkcs1', cipher: 'aes-128-cbc', passphrase: 'words' }],
])('a private key of the type %s is one secret however it is stored', (type, options, encoding) => {
  const pem = generateKeyPairSync(type, options).privateKey.export({ format: 'pem', ...encoding });
  const forms = [pem, pem.replaceAll('\n', '\r\n'), JSON.stringify({ key: pem }), pem.replace(/^/gm, '-')];
  const values = forms.flatMap((form) => findSecrets(form).map(({ value }) => value));
  expect(values).toEqual(forms.map(() => values[0]));
  for (const form of forms) {
    expect(maskSecrets(form)).not.toMatch(/[\w+/]{40}/);
    expect(maskSecrets(form).split('\n')).toHaveLength(form.split('\n').length);
  }
});

test.each([
  'postgres://user:password@localhost/db',
  `postgres://app:${PASSWORD}@db:5432/shop`,
  'mysql://root:my-root-pw@db.orchard.io',
  'https://user:$TOKEN_2B@git.orchard.io/repo',
  `AKIA${'IOSFODNN7EXAMPLE'}`,
  `ghp_${'x'.repeat(36)}`,
  'xoxb-your-bot-token',
  'xoxb-1234-5678-abcd',
  `sk_test_${noise(24)}`,
  `-----BEGIN ${'PRIVATE'} KEY-----\n...\n-----END ${'PRIVATE'} KEY-----`,
  `const API_KEY = "${noise(32)}";`,
  `"integrity": "sha512-${noise(86)}=="`,
])('%s is no secret', (text) => {
  expect(kindsIn(text)).toEqual([]);
});

test('a token with a typed run is passed over only in tests, docs and text with no path', () => {
  const typed = `ghp_${'1234567890abcdefghijklmnopqrstuvwxyz'}`;
  for (const path of ['test/a.js', 'README.md', '']) expect(kindsIn(typed, path), path).toEqual([]);
  expect(kindsIn(typed, 'src/a.js')).toEqual(['a GitHub token']);
});

test('a .env file holds a secret if a name says so and the value looks real', () => {
  const dummy = `OPENAI_API_KEY=sk-${'dummy'}0123456789abcdef`;
  for (const line of [dummy, `export DB_PASSWORD="${PASSWORD}"\r`, `SECRET_KEY_BASE = ${PASSWORD} # new`])
    for (const path of ['.env', 'web/.env.production', 'prod.env']) expect(kindsIn(line, path), line).toHaveLength(1);
  for (const path of ['.env.example', '.env.sample', '.env.local.template', '.env.test', 'env.js'])
    expect(kindsIn(dummy, path), path).toEqual([]);
  const harmless = [
    'API_KEY=',
    'API_KEY=your-api-key-here',
    'JWT_SECRET=dev-secret-2024',
    'DB_PASSWORD=postgres',
    'TOKEN=$OTHER_V2X',
    'TLS_KEY=./certs/k8s2.pem',
    `STRIPE_PUBLISHABLE_KEY=${PASSWORD}`,
    `BUILD_ID=${PASSWORD}`,
    `API_KEY="encrypted:${PASSWORD}"`,
  ];
  expect(kindsIn(harmless.join('\n'), '.env')).toEqual([]);
});

test('a file is read in UTF-16 of either order', async () => {
  const little = Buffer.from(`\ufeffA=1\r\nDB_PASSWORD=${PASSWORD}\r\n${TOKEN}`, 'utf16le');
  for (const bytes of [little, Buffer.from(little).swap16()])
    expect(await scanFile('.env', [bytes.toString('latin1')])).toMatchObject([
      { value: PASSWORD, line: 2 },
      { value: TOKEN, line: 3 },
    ]);
});

test.each(['\n', ' '])(
  'no secret is lost between the windows of a large file whose words are parted by %j',
  async (gap) => {
    const tokens = Array.from({ length: 30_000 }, (_, index) => githubToken(String(index)));
    const issued = tokens.filter((token) => kindsIn(token).length > 0);
    const found = await scanFile('dump', tokens.join(gap).match(/.{1,65536}/gs));
    expect(found.map(({ value }) => value)).toEqual(issued);
    expect(issued.length).toBeGreaterThan(29_900);
    expect(found.at(-1).line).toBe(gap === '\n' ? tokens.length : 1);
  },
);
