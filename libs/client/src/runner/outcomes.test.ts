import { checkAgainst, LIMITS, type Outcome, outcomeSchema, type Work } from '@muster/contracts';
import fc from 'fast-check';
import { cleanOutcome, outcomeAfterStop } from './outcomes';
import { Secrets } from './secrets';

const secrets = new Secrets(['sk-0123456789']);

describe('cleanOutcome', () => {
  it('masks, cleans and clamps every text', () => {
    const text = `sk-0123456789\0${'x'.repeat(20_000)}\ud800sk-0123456789`;
    const failure = { reason: 'exit_code' as const, message: text, output: text };
    const tail = `…${'x'.repeat(LIMITS.summary - 5)}\uFFFD***`;
    expect(cleanOutcome({ status: 'failed', failure, result: { summary: text } }, secrets)).toEqual({
      status: 'failed',
      failure: { reason: 'exit_code', message: `***\uFFFD${'x'.repeat(LIMITS.summary - 5)}…`, output: tail },
      result: { summary: tail },
    });
  });

  it('keeps an outcome with very many long file names within one message', () => {
    const files = Array(5000).fill('é'.repeat(2000));
    const result = { summary: '', filesCreated: files, filesModified: files, filesDeleted: files };
    const outcome = cleanOutcome({ status: 'completed', result }, secrets);
    expect(outcome.status).toBe('completed');
    expect(Buffer.byteLength(JSON.stringify(outcome))).toBeLessThan(900_000);
  });

  it('makes a valid failure of anything that is not an outcome', () => {
    const malformed = fc.record({ status: fc.constantFrom('completed', 'failed'), result: fc.jsonValue() });
    const property = fc.property(fc.oneof(fc.anything(), malformed), (value) => {
      const outcome = cleanOutcome(value as Outcome, secrets);
      expect(outcome).toMatchObject({ failure: { reason: 'executor_error' } });
      expect(checkAgainst(outcomeSchema, outcome).ok).toBe(true);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('outcomeAfterStop', () => {
  const command = { work: { kind: 'command', command: 'true' } as Work, timeoutSeconds: 5 };
  const completed: Outcome = { status: 'completed', result: { summary: 'done' } };

  it('lets the reason decide, and keeps the result', () => {
    expect(outcomeAfterStop('cancelled', command, completed)).toEqual({ ...completed, status: 'cancelled' });
    expect(outcomeAfterStop('timeout', command, completed)).toEqual({
      ...completed,
      status: 'failed',
      failure: { reason: 'timeout', message: 'Timed out after 5 s.' },
    });
    expect(outcomeAfterStop('shutdown', command, completed)).toBeUndefined();
    expect(outcomeAfterStop('lease_lost', command, completed)).toBeUndefined();
  });

  it.each(['cancelled', 'timeout', 'shutdown'] as const)(
    'keeps a landed merge completed after %s',
    (reason) => {
      const work: Work = { kind: 'merge', commit: 'a'.repeat(40), commands: [] };
      expect(outcomeAfterStop(reason, { work }, completed)).toBe(completed);
    },
  );
});
