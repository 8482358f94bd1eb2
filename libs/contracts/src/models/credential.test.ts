import fc from 'fast-check';
import { endpointOf, newCredentialSchema, whyUnfit } from './credential';

test.each([
  ['token', 'git.test', 'https://Git.Test/a/b.git', true],
  ['token', 'git.test', 'https://user@git.test:443/a', true],
  ['token', 'git.test:443', 'https://git.test/a', true],
  ['token', '127.0.0.1:81', 'http://127.0.0.1:81/a', true],
  ['token', 'git.test', 'http://git.test/a', false],
  ['token', '192.168.10.136', 'http://192.168.10.136/a', false],
  ['token', 'git.test', 'https://git.test:8443/a', false],
  ['token', 'git.test', 'https://git.test.other.test/a', false],
  ['token', 'git.test', 'https://git.test@other.test/a', false],
  ['token', 'git.test', 'https://other.test#@git.test/a', false],
  ['token', 'git.test', 'git@git.test:a/b.git', false],
  ['ssh', 'git.test', 'git@git.test:a/b.git', true],
  ['ssh', '[::1]:2222', 'ssh://git@[::1]:2222/a', true],
  ['ssh', 'git.test', 'ssh://other.test%2F@git.test/a', false],
  ['ssh', 'git.test', 'git://git.test/a', false],
  ['ssh', 'git.test', '/srv/git.test:a', false],
] as const)('a %s for %s and the URL %s: %s', (type, host, url, fits) => {
  expect(whyUnfit({ type, host }, url) === undefined).toBe(fits);
});

test('the host of an https URL is the one that URL finds, or else there is none', () => {
  const parts = fc.array(
    fc.constantFrom('a.test', 'B.test', '@', ':', '8443', '/', '\\', '?', '#', '%40', ' '),
  );
  fc.assert(
    fc.property(parts, (chosen) => {
      const url = `https://${chosen.join('')}`;
      const host = endpointOf(url)?.host;
      if (host && /[a-z]/.test(host) && URL.canParse(url)) expect(host).toBe(new URL(url).host);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a host is read as people paste it, and nothing else passes for one', () => {
  const read = (text: string) => newCredentialSchema.shape.host.safeParse(text).data;
  expect([' Git.Test ', 'https://git.test/', 'git.test:22', 'http://localhost:81'].map(read)).toEqual([
    'git.test',
    'git.test',
    'git.test:22',
    'localhost:81',
  ]);
  const refused = [
    'http://git.test',
    'me@git.test',
    'git.test/group',
    'git.test:0',
    'git.test:99999',
    '-x',
    '*.test',
  ];
  expect(refused.filter(read)).toEqual([]);
});
