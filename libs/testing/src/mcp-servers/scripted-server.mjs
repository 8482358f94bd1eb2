// An MCP server over stdio that misbehaves on request. It lists the tools in TOOLS, two to a page.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { TOOLS = 'whoami,crash,hang', MODE = '', PID_FILE } = process.env;
const names = TOOLS.split(',');

if (PID_FILE) appendFileSync(PID_FILE, `${process.pid}\n`);
if (MODE === 'stubborn') {
  process.on('SIGTERM', () => {});
  setTimeout(() => process.exit(), 120_000);
}
console.log('A banner, which is no message');

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'scripted', version: '1' },
  }),
  ping: () => ({}),
  'tools/list': ({ cursor = '0' }) => {
    const next = Number(cursor) + 2;
    return {
      tools: names.slice(next - 2, next).map((name) => ({ name })),
      nextCursor: next < names.length || MODE === 'endless' ? String(next) : undefined,
    };
  },
  'tools/call': ({ name }) => {
    if (name === 'hang') return undefined;
    if (name === 'freeze') process.kill(process.pid, 'SIGSTOP');
    if (name === 'crash') {
      console.error(`Bad key ${process.env.KEY}`);
      process.exit(3);
    }
    const text = JSON.stringify({ name, pid: process.pid, cwd: process.cwd(), env: process.env });
    return { content: [{ type: 'text', text }] };
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params = {} } = JSON.parse(line);
  const result = MODE === 'silent' ? undefined : answers[method]?.(params);
  if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
}
