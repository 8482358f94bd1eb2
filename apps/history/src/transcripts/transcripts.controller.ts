import { Bus } from '@muster/bus';
import {
  type Empty,
  internalOperations,
  type Page,
  type ParsedInputOf,
  type RunnerInput,
  runnerProtocol,
  SUBJECTS,
  type TranscriptEntry,
} from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { TranscriptsRepository } from './transcripts.repository';

@Controller()
export class TranscriptsController {
  constructor(
    private readonly transcripts: TranscriptsRepository,
    private readonly bus: Bus,
  ) {}

  @Handles(runnerProtocol.appendTranscript)
  async append(input: RunnerInput<'appendTranscript'>): Promise<Empty> {
    await this.transcripts.append(input);
    this.bus.notify(SUBJECTS.transcriptGrew(input.runId));
    return {};
  }

  @Handles(internalOperations.readTranscript)
  read({
    runId,
    cursor,
    limit,
  }: ParsedInputOf<typeof internalOperations.readTranscript>): Promise<Page<TranscriptEntry>> {
    return this.transcripts.read(runId, cursor, limit);
  }
}
