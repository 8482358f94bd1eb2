// A tiny ACP agent that needs no model. Its prompt has a line with a JSON list of steps to act out; one without is repeated back.
// Its first argument, if it has one, names a way to fail the handshake, or is `basic`: it has no optional ability.
import * as acp from '@agentclientprotocol/sdk';
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';

const quirk = process.argv[2];
const forever = () => new Promise(() => setInterval(() => {}, 60_000));
const print = (stream, text) => new Promise((resolve) => stream.write(text, resolve));
const OPTIONS = ['allow_always', 'reject_once', 'allow_once'].map((kind, index) => ({
  kind,
  name: kind,
  optionId: `o${index}`,
}));

if (quirk === 'exits') {
  await print(process.stderr, 'Unknown argument: acp\n');
  process.exit(2);
}
if (quirk === 'chatty') {
  await print(process.stdout, 'Welcome! What shall we do?\n');
  process.exit(0);
}
if (quirk === 'silent') await forever();

const session = { mode: 'plan' };

async function takeTurn({ params: { sessionId, prompt }, client }) {
  const update = (content) => client.notify('session/update', { sessionId, update: content });
  const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  const actions = {
    update,
    say,
    sayState: () => say(JSON.stringify({ ...session, env: process.env })),
    write: ([path, content]) => writeFileSync(path, content),
    stdout: (text) => print(process.stdout, text),
    stderr: (text) => print(process.stderr, text),
    exit: (code) => process.exit(code),
    hang: forever,
    startChild: () => say(`${process.pid} ${spawn('sleep', ['600'], { stdio: 'ignore' }).pid}\n`),
    awaitCancel: () => new Promise((resolve) => (session.onCancel = resolve)),
    askQuietly: (toolCall) =>
      client.request('session/request_permission', { sessionId, toolCall, options: OPTIONS }),
    async ask(toolCall) {
      const { outcome } = await actions.askQuietly(toolCall);
      await say(`${OPTIONS.find(({ optionId }) => optionId === outcome.optionId)?.kind} `);
    },
    reject({ code, message, data }) {
      throw new acp.RequestError(code, message, data);
    },
  };
  const [script] = /^\[\s*(\{.*\}\s*)?\]$/m.exec(prompt[0].text) ?? [];
  for (const step of script ? JSON.parse(script) : [{ say: `Heard: ${prompt[0].text}` }]) {
    const [[name, argument]] = Object.entries(step);
    if (name === 'answer') return argument;
    await actions[name](argument);
  }
  return { stopReason: 'end_turn' };
}

acp
  .agent({ name: 'scripted' })
  .onRequest('initialize', () => ({
    protocolVersion: quirk === 'other-version' ? 99 : acp.PROTOCOL_VERSION,
    agentCapabilities: quirk === 'basic' ? {} : { loadSession: true, mcpCapabilities: { http: true } },
  }))
  .onRequest('session/load', async ({ params: { sessionId }, client }) => {
    if (sessionId !== 'only') throw acp.RequestError.resourceNotFound(sessionId);
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Replayed.' } };
    await client.notify('session/update', { sessionId, update });
    return {};
  })
  .onRequest('session/new', ({ params }) => {
    if (quirk === 'logged-out') throw acp.RequestError.authRequired();
    Object.assign(session, { cwd: params.cwd, meta: params._meta, mcpServers: params.mcpServers });
    return { sessionId: 'only', modes: { currentModeId: session.mode, availableModes: [] } };
  })
  .onRequest('session/set_mode', ({ params }) => {
    session.mode = params.modeId;
    return {};
  })
  .onRequest('session/prompt', takeTurn)
  .onNotification('session/cancel', () => session.onCancel?.())
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
