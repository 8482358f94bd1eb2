import { generateKeyPairSync } from 'node:crypto';
import { cleanSecret } from './clean-secret';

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
