import { Bus, request } from '@muster/bus';
import {
  type Input,
  internalOperations,
  isRunFinished,
  operations,
  type Output,
  type Run,
} from '@muster/contracts';
import { Handles, pause, type RequestContext } from '@muster/platform';
import { Controller, type OnModuleDestroy } from '@nestjs/common';

const LOOK_EVERY_MS = 250;

function whyNotPushed({ id, status, error, waitingFor }: Run): string {
  if (isRunFinished(status)) return error ?? `The push was ${status}.`;
  return [`The push is not done yet, and goes on as the run ${id}.`, waitingFor].filter(Boolean).join(' ');
}

/** Publishing spans services: the dispatcher knows the plan, and the coordinator the credentials and runs. */
@Controller()
export class PublishingController implements OnModuleDestroy {
  private readonly stopping = new AbortController();

  constructor(private readonly bus: Bus) {}

  onModuleDestroy(): void {
    this.stopping.abort();
  }

  @Handles(operations.publishPlan)
  async publishPlan(input: Input<'publishPlan'>, context: RequestContext): Promise<Output<'publishPlan'>> {
    const { request: wanted, checks } = await request(this.bus, internalOperations.describePublishing, input);
    return { run: await request(this.bus, internalOperations.startPublishing, wanted, context), checks };
  }

  @Handles(operations.pushToGitLab)
  async pushToGitLab({ wait, ...push }: Input<'pushToGitLab'>): Promise<Output<'pushToGitLab'>> {
    const deadline = Date.now() + wait * 1000;
    const started = await request(this.bus, internalOperations.startGitLabPush, push);
    if ('error' in started) return { success: false, error: started.error };
    const { signal } = this.stopping;
    for (;;) {
      const run = await request(this.bus, operations.getRun, {
        projectId: push.projectId,
        runId: started.runId,
      });
      if (run.status === 'completed') return { success: true, ...started };
      if (isRunFinished(run.status) || Date.now() >= deadline || signal.aborted)
        return { success: false, ...started, error: whyNotPushed(run) };
      await pause(LOOK_EVERY_MS, signal);
    }
  }
}
