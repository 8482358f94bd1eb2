import {
  DASHBOARD_PATH,
  MusterError,
  operations,
  type Output,
  parseInput,
  SESSION_PATH,
  type SignInProof,
  signInProofSchema,
} from '@muster/contracts';
import { Handles, hashToken, type RequestContext, SETTINGS } from '@muster/platform';
import { Controller, Inject, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { clientAddress } from '../http/addresses';
import type { GatewaySettings } from '../settings';
import { Access } from '../tokens/access';
import { AuditLog } from '../tokens/audit-log';
import { LiveTokens } from '../tokens/live-tokens';
import { authorize, tokenIn } from '../tokens/rules';
import { SignIn } from '../tokens/sign-in';
import { cookieHeader, isSessionSecret, newPageKey, newSecret, sessionSecret } from './session-cookie';
import { SESSION_SECONDS, SessionsRepository } from './sessions.repository';

const SIGN_IN = { action: 'signIn', role: 'viewer', isNarrowed: true } as const;

/** Signs browsers in and out. A session has the role and projects of its token, and ends with it. */
@Controller()
export class SessionsController implements OnModuleInit {
  constructor(
    private readonly http: HttpAdapterHost,
    private readonly sessions: SessionsRepository,
    private readonly signIn: SignIn,
    private readonly access: Access,
    private readonly live: LiveTokens,
    private readonly audit: AuditLog,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  onModuleInit(): void {
    const server = this.http.httpAdapter.getInstance<FastifyInstance>();
    server.post(SESSION_PATH, { bodyLimit: 2048 }, (request, reply) => this.open(request, reply));
    server.delete(SESSION_PATH, this.access.guard({ ...SIGN_IN, action: 'signOut' }), (request, reply) =>
      this.close(request, reply),
    );
  }

  @Handles(operations.createSignInLink)
  async createLink(_input: object, { actor = '' }: RequestContext): Promise<Output<'createSignInLink'>> {
    if (!this.settings.AUTH_ENABLED) return { path: DASHBOARD_PATH };
    const code = newSecret();
    await this.sessions.addLink(code, actor);
    return { path: `${DASHBOARD_PATH}#sign-in=${code}` };
  }

  private async open(
    { body, headers, raw }: FastifyRequest,
    reply: FastifyReply,
  ): Promise<{ pageKey: string }> {
    const address = clientAddress(raw, this.settings.MUSTER_TRUSTED_PROXIES);
    const [pageKey, cookie] = [newPageKey(), newSecret()];
    const secret = sessionSecret(pageKey, cookie);
    await this.sessions.add(secret, await this.tokenHashOf(parseInput(signInProofSchema, body), address));
    await this.live.announceChange();
    const { name: actor } = await this.signIn.caller(secret, address);
    await this.audit.add({ actor, action: SIGN_IN.action, address }, 'ok');
    void reply
      .header('set-cookie', cookieHeader(headers, cookie, SESSION_SECONDS))
      .header('cache-control', 'no-store');
    return { pageKey };
  }

  private async close({ headers }: FastifyRequest, reply: FastifyReply): Promise<object> {
    await this.sessions.remove(tokenIn(headers) ?? '');
    await this.live.announceChange();
    void reply.header('set-cookie', cookieHeader(headers, '', 0));
    return {};
  }

  private async tokenHashOf(proof: SignInProof, address: string): Promise<Buffer> {
    if ('token' in proof) {
      if (isSessionSecret(proof.token)) throw MusterError.at('token', 'That is a session. Give a token.');
      authorize(await this.signIn.caller(proof.token, address), SIGN_IN);
      return hashToken(proof.token);
    }
    const tokenHash = await this.sessions.useLink(proof.code);
    if (tokenHash) return tokenHash;
    throw new MusterError(
      'unauthorized',
      'This link has been used, or has expired. Run "muster open" for another.',
    );
  }
}
