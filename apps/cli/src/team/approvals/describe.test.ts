import { visible } from '@muster/contracts';
import fc from 'fast-check';
import picocolors from 'picocolors';
import { describeApproval } from './describe';

const shown = (parameters: object) =>
  describeApproval(
    {
      ...{ id: 'abcdef12', projectId: 'p', summary: 'Run it', status: 'pending', approverAgentId: 'human' },
      ...{ urgency: 'normal', escalations: [], createdAt: new Date().toISOString() },
      operationDetails: { originalRequest: '', parameters },
    } as never,
    picocolors.createColors(false),
  );

test('what a terminal would hide or obey is spelt out', () => {
  expect(visible('rm x\rls\u001b[2K \u202egnp.\u200b\u00a0é日本')).toBe(
    'rm x⟨U+000D⟩ls⟨U+001B⟩[2K ⟨U+202E⟩gnp.⟨U+200B⟩⟨U+00A0⟩é日本',
  );
});

test('any command can be read back whole from behind its bar', () => {
  const line = fc.string({ unit: 'binary', maxLength: 400, size: 'max' });
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 20 }), (lines) => {
      const command = lines.join('\n');
      const text = shown({ command });
      expect(text).not.toMatch(/[^\P{Cc}\n\t]|\p{Cf}/u);
      const barred = text.split('\n').flatMap((row) => /^ {2}(?:command| {7}) │ (.*)$/s.exec(row)?.[1] ?? []);
      expect(
        barred.join('\n').replace(/⟨U\+(\w+)⟩/g, (_, code) => String.fromCodePoint(parseInt(code, 16))),
      ).toBe(command);
    }),
    { seed: 5, numRuns: 50 },
  );
});

test('a command whose start may have scrolled away says so at its end', () => {
  expect(shown({ command: `rm -r data${'\n'.repeat(99)}ls` })).toMatch(/on 100 line.*$/);
});
