import { Bus, request } from '@muster/bus';
import { LIMITS, operations, type RoutedOperation } from '@muster/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Access } from '../tokens/access';
import { openApiDocument } from './openapi';
import { idempotencyKeyOf, inputOf, parseBody } from './request-input';

const MAX_REMEMBERED_PROJECTS = 10_000;

/** Serves each operation of the catalogue by asking the service that owns it. */
@Injectable()
export class ApiRoutes implements OnModuleInit {
  /** Projects are never deleted, so one that has been seen need not be looked up again. */
  private readonly knownProjects = new Set<unknown>();

  constructor(
    private readonly http: HttpAdapterHost,
    private readonly access: Access,
    private readonly bus: Bus,
  ) {}

  onModuleInit(): void {
    const server = this.http.httpAdapter.getInstance<FastifyInstance>();
    server.removeAllContentTypeParsers();
    server.addContentTypeParser(
      'application/json',
      { parseAs: 'buffer' },
      async (_request: unknown, body: Buffer) => parseBody(body),
    );

    for (const operation of Object.values<RoutedOperation>(operations)) {
      server.route({
        method: operation.method,
        url: operation.path,
        bodyLimit: operation.maxBodyBytes ?? LIMITS.bodyBytes,
        // Before the body is read, so that a stranger cannot make us buffer one.
        onRequest: ({ headers }) => this.access.require(operation.role, headers),
        handler: async (httpRequest, reply) => {
          const output = await this.forward(operation, httpRequest);
          return reply.status(operation.creates ? 201 : 200).send(output);
        },
      });
    }

    let document: object | undefined;
    server.get('/openapi.json', async ({ headers }) => {
      await this.access.require('viewer', headers);
      return (document ??= openApiDocument());
    });
  }

  private async forward(operation: RoutedOperation, httpRequest: FastifyRequest): Promise<unknown> {
    const input = inputOf(operation, httpRequest);
    const idempotencyKey = idempotencyKeyOf(operation, httpRequest);
    const { projectId, runId } = httpRequest.params as { projectId?: string; runId?: string };
    if (projectId !== undefined) await this.requireProject(projectId);
    if (projectId && runId && operation.service === 'history')
      await request(this.bus, operations.getRun, { projectId, runId });
    return request(this.bus, operation, input, { idempotencyKey });
  }

  /** Only the coordinator knows which projects and runs exist; the other services would answer with an empty list. */
  private async requireProject(projectId: string): Promise<void> {
    if (this.knownProjects.has(projectId)) return;
    await request(this.bus, operations.getProject, { projectId });
    if (this.knownProjects.size >= MAX_REMEMBERED_PROJECTS) this.knownProjects.clear();
    this.knownProjects.add(projectId);
  }
}
