import { hasErrorCode } from '@muster/contracts';
import fc from 'fast-check';
import { runInNewContext } from 'node:vm';
import { parse } from 'yaml';
import {
  drawPlan,
  readBlueprint,
  readManifest,
  readPlan,
  readProjectFile,
  toMermaid,
  toYaml,
  writeBack,
} from '.';
import { BEADS, CHECKLIST, MUSTER_YAML, SPEC_KIT, TASK_MASTER } from './fixtures/files';

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const RUNS = 25 * Number(process.env.FUZZ_ROUNDS ?? 2);
const HANG_MS = 60_000;

const MANIFEST = `agents:
  ann: &ann
    description: Reads.
    provider: anthropic
    tools: [read_file, mcp__issues]
  bob:
    reportsTo: ann
mcpServers:
  issues:
    url: https://issues.test/mcp
    headers: { Authorization: 'Bearer \${TOKEN}' }
schedules:
  nightly: { cron: '0 3 * * *', timezone: UTC, command: 'true' }
triggers:
  read: { on: on_document_ingested, prompt: Read it., filter: { name: '*.md' } }
`;
const MCP_JSON = `{"mcpServers": {"a": {"command": "x", "args": ["-y"], "env": {"K": "\${V:-1}"}}, "b": {"type": "http", "url": "https://b.test"}}}`;
const SUB_AGENT = `---\nname: reviewer\ndescription: Reviews: all of it.\ntools: Read, Bash(git diff:*), mcp__a__b\nmodel: sonnet\n---\nReview it.\n`;
const AGENT_JSON = `{"name": "ann", "description": "Reads.", "tags": ["a"], "capabilities": [], "demands": {"tags": ["a"]}}`;
const PROJECT_FILE = `agents:\n  ann: { description: Reads. }\ndefaults:\n  verify: [npm test]\n  env: { A: b }\nsetup: npm ci\n`;

const piece = fc.constantFrom(
  ...'\n\r\t\0 "\'{}[]():,.-#*&!|>`_\\/%@$1aé😀\u2028\ufeff',
  ...[
    '',
    '- [ ] ',
    '\n- [x] T001 ',
    '\n  - [ ] a',
    '\n## Phase 2: ',
    '\n```',
    '\n---\n',
    '<!--',
    '<<: ',
    '*ann',
    '&a ',
  ],
  ...[
    '!!binary ',
    '!!set ',
    '? ',
    ' (depends on T001-T999999)',
    '[P] ',
    '[US1] ',
    'a/',
    '${',
    '\\ud800',
    '\\u0000',
    '/*',
  ],
);
const value = fc.constantFrom(
  ...[
    'null',
    'true',
    '-1',
    '1.5',
    '1e999',
    '9'.repeat(30),
    '""',
    '[]',
    '{}',
    '[null]',
    '[[]]',
    '[{}]',
    '{"toString": 1}',
  ],
  ...[
    '"__proto__"',
    '"constructor"',
    '__proto__',
    'constructor',
    'toString',
    '{"__proto__": {"a": 1}}',
    '"1.10"',
    '"s-2"',
  ],
);
const TOKEN = /"[^"\n]*"|\[[^[\]]*\]|\{[^{}]*\}|[\w.-]+/g;

/** One slip: text put in or cut out, something repeated very often, or a key or a value changed for an odd one. */
const slip: fc.Arbitrary<(text: string) => string> = fc.oneof(
  fc
    .tuple(fc.nat(), fc.nat(12), piece, fc.constantFrom(1, 1, 1, 1, 40, 3000))
    .map(([place, cut, put, times]) => (text) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + put.repeat(times) + text.slice(at + cut);
    }),
  fc.tuple(fc.nat(), value).map(([choice, put]) => (text) => {
    const tokens = [...text.matchAll(TOKEN), ...text.matchAll(/"[^"\n]*"|\d+/g)];
    const token = tokens[choice % tokens.length];
    return token ? text.slice(0, token.index) + put + text.slice(token.index + token[0].length) : text;
  }),
  fc.tuple(fc.nat(), fc.nat()).map(([from, to]) => (text) => {
    const lines = text.split('\n');
    return lines.toSpliced(to % lines.length, 0, lines[from % lines.length]).join('\n');
  }),
);

function usePlan(bytes: Uint8Array, fileName: string) {
  const read = readPlan(bytes, { fileName });
  try {
    writeBack(bytes, read.ok ? read.plan.tasks.map(({ id }) => id) : ['1'], { fileName });
  } catch (error) {
    if (read.ok || !hasErrorCode(error, 'invalid_input')) throw error;
  }
  if (read.ok)
    for (const show of [toMermaid, toYaml, (plan) => drawPlan(plan, { width: 80 })]) show(read.plan);
  return read;
}

const useManifest = (bytes: Uint8Array, fileName: string) => readManifest(bytes, { fileName });
const useAsLlm = (bytes: Uint8Array, fileName: string) =>
  readManifest(bytes, { fileName, llm: { provider: 'anthropic' } });
const useBlueprint = (bytes: Uint8Array) =>
  readBlueprint('ann', async (path) => (path === 'agent.json' ? bytes : undefined));

test.each([
  ['plan.yaml', MUSTER_YAML, usePlan],
  ['plan.json', JSON.stringify(parse(MUSTER_YAML), null, 1), usePlan],
  ['issues.jsonl', BEADS, usePlan],
  ['tasks.json', TASK_MASTER, usePlan],
  ['tasks.md', SPEC_KIT, usePlan],
  ['TODO.md', CHECKLIST, usePlan],
  ['muster.yaml', PROJECT_FILE, readProjectFile],
  ['team.yaml', MANIFEST, useManifest],
  ['.mcp.json', MCP_JSON, useManifest],
  ['reviewer.md', SUB_AGENT, useManifest],
  ['llm-reviewer.md', SUB_AGENT, useAsLlm],
  ['agent.json', AGENT_JSON, useBlueprint],
])(
  'a damaged %s is read or refused with a reason, and never throws or hangs',
  async (fileName, whole, use) => {
    // Jest's own timeout cannot interrupt a loop or a regular expression.
    const read = (text: string) =>
      runInNewContext('read()', { read: () => use(Buffer.from(text), fileName) }, { timeout: HANG_MS });
    expect(await read(whole)).toMatchObject({ ok: true });

    const damaged = fc
      .array(fc.noBias(slip), { minLength: 1, maxLength: 3 })
      .map((slips) => slips.reduce((text, apply) => apply(text), whole));
    const property = fc.asyncProperty(damaged, async (text) => {
      const result = await read(text);
      if (!result.ok) expect(result.faults[0].message).not.toBe('');
    });
    await fc.assert(property, { seed: SEED, numRuns: RUNS });
  },
  120_000 + RUNS * 1000,
);
