import fc from 'fast-check';
import stringWidth from 'string-width';
import { SPEC_KIT } from '../fixtures/files';
import { read } from '../fixtures/reading';
import { drawPlan } from './drawing';
import { toMermaid } from './mermaid';
import { toYaml } from './yaml';

const { plan } = read(`
  name: release
  tasks:
    - { id: old, done: true }
    - { id: lint, command: npm run lint }
    - { id: build, command: npm run build, dependsOn: old }
    - { id: notes, prompt: "# Write the notes\\nBriefly.", dependsOn: build }
  checkpoints: [{ id: gate, after: build, before: notes }]`);

it('draws the steps and marks the critical path', () => {
  expect(drawPlan(plan, { width: 80 })).toEqual([
    'release',
    '4 tasks, 1 done, 2 steps to go',
    '',
    '1 ┬○ lint   npm run lint',
    '  ├● build  npm run build',
    '  └◆ gate   Checkpoint  ← build',
    '2 ─● notes  Write the notes  ← build, gate',
    '',
    'Done: old',
    '',
    'Critical path (●): build → notes',
  ]);
});

it('keeps a drawing within its width', () => {
  const lines = drawPlan(read(SPEC_KIT.replace('linting', '検査'.repeat(40))).plan, { width: 40 });
  expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(40);
});

it('exports the links to Mermaid', () => {
  expect(toMermaid(plan)).toMatch(
    /n0 --> n2\n {2}n2 --> n3\n {2}n2 --> n4\n {2}n4 --> n3\n[^]*class n2,n3 critical/,
  );
});

it("keeps users' text from becoming Mermaid syntax", () => {
  expect(toMermaid({ tasks: [{ id: 'end', title: '"]\n<b>%%', done: true }] })).toContain(
    'n0["end#58; #34;#93; #60;b#62;#37;#37;"]',
  );
});

it('exports YAML that reads back to the same plan', () => {
  const unit = fc.constantFrom(
    ...'a1 \n\r\t:#-"\'!*&|>[{,é\u00A0\u2028\uFEFF\x1B',
    'null',
    '- [ ] ',
    '---',
    '```',
    '3.10',
  );
  const text = fc.string({ unit, maxLength: 12 });
  const property = fc.property(
    text.filter((value) => /\S/.test(value)),
    text,
    (prompt, value) => {
      const original = {
        name: prompt,
        tasks: [{ id: '3.10', prompt, verify: [prompt], tags: [prompt], env: { A: value }, timeout: 1.5 }],
      };
      expect(read(toYaml(original)).plan).toEqual(original);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(read(toYaml(read(SPEC_KIT).plan)).plan).toEqual(read(SPEC_KIT).plan);
});
