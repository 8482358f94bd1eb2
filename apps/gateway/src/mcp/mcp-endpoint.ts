import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { Bus } from '@muster/bus';
import { type Caller, LIMITS, type RunCaller } from '@muster/contracts';
import { loadFleetServer } from '@muster/fleet';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { ServerResponse } from 'node:http';
import { Access } from '../tokens/access';
import { AuditLog } from '../tokens/audit-log';
import type { AccessRule } from '../tokens/rules';
import { StillWaiting } from './open-call';
import { apiAs } from './own-api';
import type { RunTool } from './run-tool';
import { Toolbox } from './toolbox';

/** The fleet's tools act through the API's routes, and those narrow and audit each call. */
const FLEET_RULE: AccessRule = { action: 'mcp', role: 'viewer', isNarrowed: true, isRoutine: () => true };

/** `/mcp`: a run's token gets an agent's tools, and any other token the fleet's. */
@Injectable()
export class McpEndpoint implements OnModuleInit, OnModuleDestroy {
  private readonly callers = new WeakMap<FastifyRequest, RunCaller | Caller>();
  private readonly open = new Set<ServerResponse>();

  constructor(
    private readonly http: HttpAdapterHost,
    private readonly access: Access,
    private readonly audit: AuditLog,
    private readonly bus: Bus,
    private readonly toolbox: Toolbox,
  ) {}

  onModuleInit(): void {
    this.http.httpAdapter.getInstance<FastifyInstance>().route({
      method: ['POST', 'GET', 'DELETE'],
      url: '/mcp',
      bodyLimit: LIMITS.bodyBytes,
      onRequest: async (request) =>
        void this.callers.set(request, await this.access.admitRunOr(request.raw, FLEET_RULE)),
      handler: async (request, reply) => {
        // With no sessions, there is no stream to open and none to end.
        if (request.method !== 'POST') return reply.status(405).header('allow', 'POST').send();
        const caller = this.callers.get(request) as RunCaller | Caller;
        // Loaded when first needed, as a stack that runs only commands never is.
        const [{ serveOnce }, server] = await Promise.all([
          import('./exchange'),
          this.serverFor(caller, request),
        ]);
        const response = reply.hijack().raw;
        this.open.add(response.once('close', () => this.open.delete(response)));
        return serveOnce(server, { request: request.raw, response, body: request.body });
      },
    });
  }

  /** A call can wait for hours, and must not hold up a shutdown. */
  onModuleDestroy(): void {
    for (const response of this.open) response.destroy();
  }

  private async serverFor(caller: RunCaller | Caller, request: FastifyRequest): Promise<Server> {
    if ('runId' in caller) {
      const tools = this.toolbox.toolsFor(caller).map((tool) => this.audited(tool));
      return (await import('./mcp-server')).createRunServer(this.bus, caller, tools);
    }
    const api = apiAs(request);
    return (await loadFleetServer()).createFleetServer({ stack: async () => api, role: caller.role });
  }

  private audited(tool: RunTool): RunTool {
    if (tool.isReadOnly) return tool;
    const isWaiting = (error: unknown): boolean => error instanceof StillWaiting;
    return {
      ...tool,
      call: (input, call) =>
        this.audit.ofToolCall(call.caller, tool.name, () => tool.call(input, call), isWaiting),
    };
  }
}
