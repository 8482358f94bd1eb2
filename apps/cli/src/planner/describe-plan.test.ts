import { describePlan } from './describe-plan';

test('shows every command whole, with what a terminal would hide spelled out', () => {
  const long = `echo ${'x'.repeat(500)}`;
  const plan = {
    setup: ['npm ci'],
    verify: ['true\nrm notes'],
    repair: { command: 'make mend' },
    defaults: { verify: ['make lint'] },
    tasks: [
      { id: 'a', prompt: 'Do it', verify: [long, 'true \x1b]0;; rm notes\x07 \u202E'] },
      { id: 'b', command: 'make all' },
    ],
  };
  const text = describePlan(plan, null, 40).join('\n');
  for (const command of ['npm ci', 'make mend', 'make lint', 'make all', long])
    expect(text).toContain(`$ ${command}`);
  expect(text).toMatch(/\$ true\n +> rm notes/);
  expect(text).toContain('true \\u{1b}]0;; rm notes\\u{7} \\u{202e}');
});
