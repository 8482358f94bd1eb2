import fc from 'fast-check';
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
