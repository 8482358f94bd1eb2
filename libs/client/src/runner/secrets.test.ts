import { tailOf } from '@muster/contracts';
import fc from 'fast-check';
import { Secrets, secretsIn } from './secrets';

it('finds keys by their names, and passwords in URLs', () => {
  const env = {
    ANTHROPIC_API_KEY: 'key',
    github_token: 'token\n',
    PGPASSWORD: 'password',
    HTTPS_PROXY: 'http://me:p%40ss@proxy:3128',
    MUSTER_TASK_KEY: 'build',
    SSH_AUTH_SOCK: '/tmp/agent',
    PATH: '/bin',
  };
  expect(secretsIn(env)).toEqual(['key', 'token', 'password', 'p%40ss', 'p@ss']);
});

it('masks a secret as it is and as JSON, but not one too short to be told from words', () => {
  const secrets = new Secrets(['a"b.c*d(e', 'true']);
  expect(secrets.mask(`a"b.c*d(e ${JSON.stringify('a"b.c*d(e')} true`)).toBe('*** "***" true');
});

it('masks what a cut has left of a secret', () => {
  const secrets = new Secrets(['sk-0123456789']);
  expect(secrets.maskTail(tailOf('key sk-0123456789 end', 13))).toBe('…*** end');
});

it('masks a stream as it would the whole text, however that is cut', () => {
  const word = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom('a', 'a', 'a', 'b'), minLength, maxLength });
  const property = fc.property(
    fc.array(word(8, 10), { maxLength: 4 }),
    fc.array(word(0, 12)),
    (values, pieces) => {
      const secrets = new Secrets(values);
      let [output, held] = ['', ''];
      for (const piece of pieces) {
        const step = secrets.maskPiece(held + piece);
        output += step.masked;
        held = step.held;
      }
      expect(output + secrets.mask(held)).toBe(secrets.mask(pieces.join('')));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
