import { type HttpInput, type HttpOutput, internalOperations } from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { PollsService } from './polls.service';
import { RegistryService } from './registry.service';
import { ReportsService } from './reports.service';

@Controller()
export class HttpRunnersController {
  constructor(
    private readonly registry: RegistryService,
    private readonly polls: PollsService,
    private readonly reports: ReportsService,
  ) {}

  @Handles(internalOperations.registerHttpRunner)
  register(input: HttpInput<'registerHttpRunner'>): Promise<HttpOutput<'registerHttpRunner'>> {
    return this.registry.register(input);
  }

  @Handles(internalOperations.beatHttpRunner)
  beat(input: HttpInput<'beatHttpRunner'>): Promise<HttpOutput<'beatHttpRunner'>> {
    return this.registry.beat(input);
  }

  @Handles(internalOperations.listHttpRunners)
  list(input: HttpInput<'listHttpRunners'>): Promise<HttpOutput<'listHttpRunners'>> {
    return this.registry.list(input.caller);
  }

  @Handles(internalOperations.deregisterHttpRunner)
  deregister(input: HttpInput<'deregisterHttpRunner'>): Promise<HttpOutput<'deregisterHttpRunner'>> {
    return this.registry.deregister(input);
  }

  @Handles(internalOperations.pollHttpRunner)
  poll(input: HttpInput<'pollHttpRunner'>): Promise<HttpOutput<'pollHttpRunner'>> {
    return this.polls.poll(input);
  }

  @Handles(internalOperations.endHttpPoll)
  endPoll(input: HttpInput<'endHttpPoll'>): Promise<HttpOutput<'endHttpPoll'>> {
    return this.polls.end(input);
  }

  @Handles(internalOperations.reportHttpRunStarted)
  started(input: HttpInput<'reportHttpRunStarted'>): Promise<HttpOutput<'reportHttpRunStarted'>> {
    return this.reports.take(input, { verb: 'started' });
  }

  @Handles(internalOperations.reportHttpRunCompleted)
  completed(input: HttpInput<'reportHttpRunCompleted'>): Promise<HttpOutput<'reportHttpRunCompleted'>> {
    return this.reports.take(input, { verb: 'completed' });
  }

  @Handles(internalOperations.reportHttpRunFailed)
  failed(input: HttpInput<'reportHttpRunFailed'>): Promise<HttpOutput<'reportHttpRunFailed'>> {
    return this.reports.take(input, { verb: 'failed', error: input.error });
  }

  @Handles(internalOperations.reportHttpRunStopped)
  stopped(input: HttpInput<'reportHttpRunStopped'>): Promise<HttpOutput<'reportHttpRunStopped'>> {
    return this.reports.take(input, { verb: 'stopped' });
  }
}
