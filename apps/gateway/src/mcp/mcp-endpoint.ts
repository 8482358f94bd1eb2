import { Bus } from '@muster/bus';
import { LIMITS, type RunCaller } from '@muster/contracts';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { ServerResponse } from 'node:http';
import { Access } from '../tokens/access';
import { AuditLog } from '../tokens/audit-log';
import { StillWaiting } from './open-call';
import type { RunTool } from './run-tool';
import { Toolbox } from './toolbox';

/** `/mcp`: Muster's own tools, the same for the built-in agent and for coding agents. */
@Injectable()
export class McpEndpoint implements OnModuleInit, OnModuleDestroy {
  private readonly callers = new WeakMap<FastifyRequest, RunCaller>();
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
      onRequest: async (request) => void this.callers.set(request, await this.access.requireRun(request.raw)),
      handler: async (request, reply) => {
        // With no sessions, there is no stream to open and none to end.
        if (request.method !== 'POST') return reply.status(405).header('allow', 'POST').send();
        // Loaded when first needed, as a stack that runs only commands never is.
        const { serveMcp } = await import('./mcp-server');
        const caller = this.callers.get(request) as RunCaller;
        const response = reply.hijack().raw;
        this.open.add(response.once('close', () => this.open.delete(response)));
        return serveMcp(
          this.bus,
          caller,
          this.toolbox.toolsFor(caller).map((tool) => this.audited(tool)),
          {
            request: request.raw,
            response,
            body: request.body,
          },
        );
      },
    });
  }

  /** A call can wait for hours, and must not hold up a shutdown. */
  onModuleDestroy(): void {
    for (const response of this.open) response.destroy();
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
