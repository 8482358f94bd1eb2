import { type HttpInput, type HttpOutput, internalOperations } from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { EventsService } from './events.service';
import { HttpRunsService } from './http-runs.service';
import { HttpSessionsService } from './http-sessions.service';

@Controller()
export class HttpSessionsController {
  constructor(
    private readonly runs: HttpRunsService,
    private readonly sessions: HttpSessionsService,
    private readonly events: EventsService,
  ) {}

  @Handles(internalOperations.createHttpRun)
  createRun(input: HttpInput<'createHttpRun'>): Promise<HttpOutput<'createHttpRun'>> {
    return this.runs.create(input);
  }

  @Handles(internalOperations.listHttpRuns)
  listRuns(input: HttpInput<'listHttpRuns'>): Promise<HttpOutput<'listHttpRuns'>> {
    return this.runs.list(input);
  }

  @Handles(internalOperations.getHttpRun)
  getRun(input: HttpInput<'getHttpRun'>): Promise<HttpOutput<'getHttpRun'>> {
    return this.runs.get(input);
  }

  @Handles(internalOperations.stopHttpRun)
  stopRun(input: HttpInput<'stopHttpRun'>): Promise<HttpOutput<'stopHttpRun'>> {
    return this.runs.stop(input);
  }

  @Handles(internalOperations.stopHttpSession)
  stop(input: HttpInput<'stopHttpSession'>): Promise<HttpOutput<'stopHttpSession'>> {
    return this.runs.stopSession(input);
  }

  @Handles(internalOperations.createHttpSession)
  create(input: HttpInput<'createHttpSession'>): Promise<HttpOutput<'createHttpSession'>> {
    return this.sessions.create(input);
  }

  @Handles(internalOperations.listHttpSessions)
  list(input: HttpInput<'listHttpSessions'>): Promise<HttpOutput<'listHttpSessions'>> {
    return this.sessions.list(input.caller);
  }

  @Handles(internalOperations.getHttpSession)
  get(input: HttpInput<'getHttpSession'>): Promise<HttpOutput<'getHttpSession'>> {
    return this.sessions.get(input);
  }

  @Handles(internalOperations.getHttpSessionStatus)
  getStatus(input: HttpInput<'getHttpSessionStatus'>): Promise<HttpOutput<'getHttpSessionStatus'>> {
    return this.sessions.status(input);
  }

  @Handles(internalOperations.getHttpSessionAffinity)
  getAffinity(input: HttpInput<'getHttpSessionAffinity'>): Promise<HttpOutput<'getHttpSessionAffinity'>> {
    return this.sessions.affinity(input);
  }

  @Handles(internalOperations.deleteHttpSession)
  remove(input: HttpInput<'deleteHttpSession'>): Promise<HttpOutput<'deleteHttpSession'>> {
    return this.sessions.remove(input);
  }

  @Handles(internalOperations.bindHttpSession)
  bind(input: HttpInput<'bindHttpSession'>): Promise<HttpOutput<'bindHttpSession'>> {
    return this.events.bind(input);
  }

  @Handles(internalOperations.updateHttpSession)
  updateMetadata(input: HttpInput<'updateHttpSession'>): Promise<HttpOutput<'updateHttpSession'>> {
    return this.events.updateMetadata(input);
  }

  @Handles(internalOperations.addHttpSessionEvent)
  addEvent(
    input: HttpInput<'addHttpSessionEvent'>,
    request: RequestContext,
  ): Promise<HttpOutput<'addHttpSessionEvent'>> {
    return this.events.add(input, request);
  }

  @Handles(internalOperations.listHttpSessionEvents)
  listEvents(input: HttpInput<'listHttpSessionEvents'>): Promise<HttpOutput<'listHttpSessionEvents'>> {
    return this.events.list(input);
  }

  @Handles(internalOperations.getHttpSessionResult)
  getResult(input: HttpInput<'getHttpSessionResult'>): Promise<HttpOutput<'getHttpSessionResult'>> {
    return this.events.result(input);
  }
}
