import type { SpooledEntry } from '@muster/contracts';
import { Sandbox } from '@muster/testing';
import fc from 'fast-check';
import { randomUUID } from 'node:crypto';
import { SpoolFile } from './spool-file';

let mockDisk: 'free' | 'nearly full' | 'full' = 'free';
jest.mock('node:fs', () => {
  const fs = jest.requireActual('node:fs');
  const writeSync = (descriptor, buffer, offset, length, position) => {
    if (mockDisk === 'full') throw new Error('ENOSPC: no space left on device, write');
    return fs.writeSync(descriptor, buffer, offset, mockDisk === 'free' ? length : length - 3, position);
  };
  return { ...fs, writeSync };
});

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());

test('whenever the disk is full, each piece is still sent once and in order', () => {
  const steps = fc.array(
    fc.constantFrom('write', 'write', 'read', 'acknowledge', 'free', 'nearly full', 'full'),
    { size: 'medium' },
  );
  const property = fc.property(steps, (given) => {
    const file = new SpoolFile(sandbox.work, { runId: randomUUID(), fence: 1, projectId: 'p' });
    const sent: SpooledEntry[] = [];
    let written = '';
    let batch;
    const read = () => (batch ??= file.unsentBytes > 0 ? file.nextBatch() : undefined);
    const acknowledge = () => {
      if (!batch) return;
      file.acknowledge(batch);
      sent.push(...batch.entries);
      batch = undefined;
    };
    for (const [place, step] of given.entries()) {
      if (step === 'write') {
        file.append({ type: 'stdout', text: `${place},` }, true);
        written += `${place},`;
      } else if (step === 'read') read();
      else if (step === 'acknowledge') acknowledge();
      else mockDisk = step;
    }
    while (read()) acknowledge();
    file.close();

    expect(sent.map(({ text }) => text).join('')).toBe(written);
    expect(sent.map(({ index }) => index)).toEqual(sent.map((_, place) => place + 1));
  });
  fc.assert(property, { seed: 1 });
});
