import { LIMITS, MusterError, type SpooledEntry, spooledEntrySchema } from '@muster/contracts';
import { eventually, Sandbox } from '@muster/testing';
import fc from 'fast-check';
import { randomUUID } from 'node:crypto';
import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SILENT_LOG } from '../log';
import { Secrets } from '../secrets';
import { type SendEntries, Spool } from './spool';
import { SpoolFile } from './spool-file';
import { TranscriptWriter } from './transcript-writer';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());
const owner = { runId: randomUUID(), fence: 2, projectId: 'my_project.1' };
const textOf = (entries: SpooledEntry[]) => entries.map(({ text }) => text).join('');

function setUp({ send, limit }: { send?: SendEntries; limit?: number } = {}) {
  const folder = sandbox.folder(randomUUID());
  const batches: SpooledEntry[][] = [];
  const record: SendEntries = async (batch) => {
    await send?.(batch);
    batches.push(batch.entries.map((entry) => spooledEntrySchema.parse(entry)));
  };
  const spool = new Spool(new SpoolFile(folder, owner), record, SILENT_LOG);
  return {
    folder,
    batches,
    spool,
    writer: new TranscriptWriter(spool, new Secrets(['sk-0123456789']), limit),
  };
}

it('sends while the run goes on, joins small pieces, and leaves no file', async () => {
  const { writer, batches, folder } = setUp();
  for (const text of ['a', 'b', 'c']) writer.write({ type: 'stdout', text });
  for (const text of ['one', 'two']) writer.write({ type: 'note', text });
  await eventually(() => expect(batches.flat().map(({ text }) => text)).toEqual(['a', 'bc', 'one', 'two']));
  expect(batches.flat().map(({ index }) => index)).toEqual([1, 2, 3, 4]);
  expect(await writer.close()).toBe(true);
  expect(readdirSync(folder)).toEqual([]);
});

it('cuts long text between characters, into batches that each fit a message', async () => {
  const { writer, batches } = setUp();
  const text = `x${'😀'.repeat(100_000)}${'\x01'.repeat(500_000)}`;
  writer.write({ type: 'stdout', text });
  await writer.close();
  expect(textOf(batches.flat()) === text).toBe(true);
  expect(batches.flat().every((entry) => entry.text.isWellFormed())).toBe(true);
  for (const batch of batches) expect(Buffer.byteLength(JSON.stringify(batch))).toBeLessThan(1_000_000);
});

it('masks a secret that is split across pieces, and keeps what only looked like one in its place', async () => {
  const { writer, batches } = setUp();
  writer.write({ type: 'stdout', text: 'key sk-01' });
  writer.write({ type: 'stderr', text: '|' });
  writer.write({ type: 'stdout', text: '23456789 ask' });
  writer.write({ type: 'tool_call', text: '<sk-0123456789>', tool: { id: '1', name: 'echo sk-0123456789' } });
  await writer.close();
  expect(textOf(batches.flat())).toBe('key |*** ask<***>');
  expect(batches.flat().at(-1)?.tool?.name).toBe('echo ***');
});

it('past the limit, says so and keeps only the end', async () => {
  const { writer, batches } = setUp({ limit: 2 ** 20 });
  writer.write({ type: 'stdout', text: `${'x'.repeat(5 * 2 ** 20)}the end` });
  await writer.close();
  expect(batches.flat().filter(({ type }) => type === 'note')).toMatchObject([
    { text: expect.stringContaining('over 1 MiB') },
  ]);
  expect(textOf(batches.flat()).length).toBeLessThan(2 ** 20 + 6 * LIMITS.transcriptEntry);
  expect(textOf(batches.flat()).slice(-8)).toBe('xthe end');
});

it('holds a writer back while too much is unsent', async () => {
  let recover = () => {};
  const outage = new Promise<void>((resolve) => (recover = resolve));
  const { writer, spool } = setUp({ send: () => outage });
  writer.write({ type: 'stdout', text: 'x'.repeat(LIMITS.unsentBytesPerRun + 1) });
  const room = spool.hasRoom().then(() => 'room');
  expect(await Promise.race([room, new Promise((resolve) => setImmediate(resolve, 'full'))])).toBe('full');
  recover();
  expect(await room).toBe('room');
  await writer.close();
});

it('leaves what it could not send for the next runner, which skips a torn last line', async () => {
  const { writer, folder } = setUp({ send: () => Promise.reject(new MusterError('unavailable', 'Down.')) });
  writer.write({ type: 'stdout', text: 'kept' });
  expect(await writer.close()).toBe(false);
  appendFileSync(join(folder, readdirSync(folder)[0]!), '{"type":"stdout","te');

  const send = jest.fn();
  for (const file of SpoolFile.leftIn(folder)) await new Spool(file, send, SILENT_LOG).close();
  expect(send.mock.calls).toEqual([
    [{ ...owner, entries: [expect.objectContaining({ text: 'kept', index: 1 })] }],
  ]);
  expect(readdirSync(folder)).toEqual([]);
});

it('gives history each piece once, wherever a crash falls between sending and acknowledging', () => {
  const write = fc.record({
    type: fc.constantFrom('stdout' as const, 'stderr' as const),
    length: fc.constantFrom(1, 5000, 65_536),
  });
  const steps = fc.array(fc.oneof({ weight: 20, arbitrary: write }, fc.constantFrom('send', 'lose answer')), {
    size: 'medium',
  });
  const property = fc.property(steps, (script) => {
    const folder = sandbox.folder(randomUUID());
    const history = new Map<number, SpooledEntry>();
    const send = (from: SpoolFile, isAnswered: boolean) => {
      const batch = from.nextBatch();
      for (const entry of batch.entries) if (!history.has(entry.index)) history.set(entry.index, entry);
      if (isAnswered) from.acknowledge(batch);
    };
    const file = new SpoolFile(folder, owner);
    let written = '';
    script.forEach((step, number) => {
      if (typeof step === 'string') return send(file, step === 'send');
      const text = String(number % 10).repeat(step.length);
      written += text;
      file.append({ type: step.type, text }, true);
    });
    file.close();
    for (const left of SpoolFile.leftIn(folder)) {
      while (left.unsentBytes > 0) send(left, true);
      left.close();
    }
    return textOf([...history.values()]) === written;
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
