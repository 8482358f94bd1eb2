import { maskSecrets, secretsOfConfiguration } from './mask-secrets';

it.each([
  [
    { api_key: 'a', apiKey: 'b', TOKEN_2: 'c' },
    { api_key: '***', apiKey: '***', TOKEN_2: '***' },
  ],
  [
    { env: { ANY: 'a' }, auth: { user: 'b' } },
    { env: { ANY: '***' }, auth: { user: '***' } },
  ],
  [
    { args: ['--token', 'a', '--mode', 'b', '--api-key=c'] },
    { args: ['--token', '***', '--mode', 'b', '--api-key=***'] },
  ],
  [
    { url: 'https://me:a@example.test/?key=b&page=2' },
    { url: 'https://me:***@example.test/?key=***&page=2' },
  ],
  [{ note: 'use sk-0123456789abcdef' }, { note: 'use ***' }],
])('masks %j', (configuration, masked) => {
  expect(maskSecrets(configuration)).toEqual(masked);
});

it('leaves settings alone, and gives the secrets that it finds', () => {
  const settings = {
    permission_mode: 'bypassPermissions',
    max_tokens: 5,
    compat: 'task-0123456789abcdef',
    model: null,
  };
  expect(maskSecrets(settings)).toEqual(settings);
  expect(secretsOfConfiguration({ ...settings, password: 'hunter2' })).toEqual(['hunter2']);
});
