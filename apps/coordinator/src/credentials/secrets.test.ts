import fc from 'fast-check';
import { generateKeyPairSync } from 'node:crypto';
import { cleanSecret } from './clean-secret';
import { KeySource } from './key-source';
import { Keyring } from './keyring';

const keyring = new Keyring(['k'.repeat(32)]);
const owner = { id: 'one', type: 'token', host: 'git.test' } as const;

test('a sealed secret opens for its owner alone, and not once a bit of it has changed', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.nat(), (secret, place) => {
      const stored = { ...owner, ...keyring.seal(owner, secret) };
      expect(keyring.open(stored)).toEqual({ secret });
      expect(keyring.open({ ...stored, id: 'two' })).toEqual({ fault: 'altered' });
      expect(keyring.seal(owner, secret).sealed).not.toEqual(stored.sealed);
      stored.sealed[place % stored.sealed.length]! ^= 1;
      expect(keyring.open(stored)).toEqual({ fault: 'altered' });
    }),
    { seed: 1 },
  );
});

test('a stack with no key says what to set', async () => {
  await expect(new KeySource({} as never).load()).rejects.toThrow('set it as MUSTER_CREDENTIALS_KEY');
});

test('a key reads the same however it was saved, and one that no runner could use is refused', () => {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  expect(cleanSecret('ssh', `\uFEFF\n${key.replaceAll('\n', ' \r\n')}\n`)).toBe(key);

  const locked = privateKey.export({
    type: 'pkcs8',
    format: 'pem',
    cipher: 'aes-128-cbc',
    passphrase: 'words',
  });
  expect(() => cleanSecret('ssh', locked.toString())).toThrow('has a passphrase');
  expect(() => cleanSecret('ssh', publicKey.export({ type: 'spki', format: 'pem' }).toString())).toThrow(
    'private key',
  );
  expect(() => cleanSecret('token', key)).toThrow('the type "ssh"');
  expect(() => cleanSecret('token', 'one\nhost=other.test')).toThrow('one line');
});
