import { type RunnerLogin, SUBJECTS } from '@muster/contracts';
import type { NatsConnection } from 'nats';
import https from 'node:https';
import type { WebSocket } from 'ws';
import { Bus, STAY_CONNECTED } from './connection';

/** Four pings. The client would wait for its unsent data to drain first, which on a dead link takes minutes. */
const MOST_SILENT_SECONDS = 20;

export interface GatewayAccess {
  /** `ws://` or `wss://`, with the path. */
  url: string;
  token: string;
  login: RunnerLogin;
}

/** It counts ticks, because one long timer would cut a sound connection as soon as the machine wakes from sleep. */
export function endOnSilence(socket: WebSocket): WebSocket {
  let silentSeconds = 0;
  const ticks = setInterval(() => ++silentSeconds >= MOST_SILENT_SECONDS && socket.terminate(), 1000).unref();
  return socket.on('message', () => (silentSeconds = 0)).on('close', () => clearInterval(ticks));
}

/** Connects a runner to NATS through the gateway. It tries once, and from then on reconnects without end. */
export async function connectThroughGateway({ url, token, login }: GatewayAccess): Promise<Bus> {
  const [{ connect }, { WebSocket }] = await Promise.all([import('nats.ws'), import('ws')]);
  const encrypted = url.startsWith('wss:');
  const settings = {
    headers: { authorization: `Bearer ${token}` },
    // It knows the authorities that this process trusts.
    agent: encrypted ? https.globalAgent : undefined,
    perMessageDeflate: false,
  };
  const options = {
    ...STAY_CONNECTED,
    servers: url,
    user: login.user,
    pass: login.password,
    inboxPrefix: SUBJECTS.runnerInbox(login.user),
    wsFactory: async () => ({ socket: endOnSilence(new WebSocket(url, settings)), encrypted }),
  };
  return new Bus((await connect(options)) as unknown as NatsConnection, login.user);
}
