import { Secrets } from '@muster/client/runner';
import fc from 'fast-check';
import { createTestRun } from '../testing/test-run';
import { TranscriptWriter } from './transcript-writer';

const SECRETS = ['sk-sk-12345', 'token-abcdef'];

it('masks a stream alike wherever it is cut into pieces', async () => {
  const words = fc.array(fc.constantFrom(...SECRETS, 'sk-', 'token', ' ', 'text'));
  await fc.assert(
    fc.asyncProperty(words, fc.integer({ min: 1, max: 15 }), async (parts, size) => {
      const run = createTestRun('.');
      const writer = new TranscriptWriter(run.context, new Secrets(SECRETS));
      for (const piece of parts.join('').match(new RegExp(`.{1,${size}}`, 'g')) ?? []) {
        writer.append('message', piece);
        writer.add({ type: 'note', text: 'This flushes the stream.' });
      }
      await writer.close();
      expect(run.textOf('message')).toBe(
        parts.map((part) => (SECRETS.includes(part) ? '***' : part)).join(''),
      );
    }),
    { seed: 1 },
  );
});

it('reports a write that failed when it is closed', async () => {
  const writer = new TranscriptWriter(
    { write: () => Promise.reject(new Error('Disk full')) },
    new Secrets([]),
  );
  writer.append('message', 'Hello');
  await expect(writer.close()).rejects.toThrow('Disk full');
});
