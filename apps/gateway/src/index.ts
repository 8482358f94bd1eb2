import { ConfigError, type Launch, migrationsOf, type ServiceDefinition } from '@muster/platform';
import { NestFactory } from '@nestjs/core';
import type { MicroserviceOptions } from '@nestjs/microservices';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { GatewayModule, features } from './gateway.module';
import { limitConnections } from './http/connection-limit';
import { alsoListenOn, offerTls } from './http/listening';
import { ProblemFilter, sendProblem } from './http/problems';
import { GatewayTables } from './migrations/gateway-tables';
import { faultsIn, gatewaySettings } from './settings';

async function launch({
  root,
  strategy,
  logger,
  config,
}: Launch<typeof gatewaySettings>): Promise<NestFastifyApplication> {
  const faults = faultsIn(config.own, config.common.MUSTER_HOST);
  if (faults.length > 0) throw ConfigError.of('gateway', faults);
  const {
    MUSTER_PORT,
    MUSTER_SECOND_HOST,
    MUSTER_TLS_CERT_FILE: certFile,
    MUSTER_TLS_KEY_FILE: keyFile,
  } = config.own;
  const adapter = new FastifyAdapter({
    requestTimeout: 120_000,
    // Fastify's own 503 is not a problem document, and requests that come this late can still be answered.
    return503OnClosing: false,
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply) => sendProblem(reply, error),
  });
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger,
    bodyParser: false,
    abortOnError: false,
  });
  app.useGlobalFilters(app.get(ProblemFilter));
  app.connectMicroservice<MicroserviceOptions>({ strategy });
  try {
    await app.init();
    await app.startAllMicroservices();
    const server = app.getHttpServer();
    // First, so that with TLS its refusal is sent inside the session.
    limitConnections(server, config.own.MUSTER_MAX_CONNECTIONS);
    if (certFile && keyFile) offerTls(server, certFile, keyFile);
    await app.listen(MUSTER_PORT, config.common.MUSTER_HOST);
    if (MUSTER_SECOND_HOST) await alsoListenOn(server, MUSTER_SECOND_HOST);
    return app;
  } catch (error) {
    await app.close();
    throw error;
  }
}

export const gateway: ServiceDefinition<typeof gatewaySettings> = {
  name: 'gateway',
  module: GatewayModule,
  migrations: [GatewayTables, ...migrationsOf(features)],
  settings: gatewaySettings,
  launch,
};
