import {
  ACP_PROFILES,
  type Agent,
  type AgentDefinition,
  AUTO_AGENT,
  fenced,
  type FinalOutcome,
  headOf,
  type Judge,
  judgeIdOf,
  JUDGES,
  type Question,
  questionFor,
  type RunRequest,
  selectionAmong,
  type Staffing,
} from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import type { Capacity } from '../matching/capacity';
import { requirementsOf } from '../matching/demands';
import { judgeAgent, type Model, modelOf, namesItsModel } from './built-in-judges';
import type { DefinedAgent, JudgesRepository } from './judges.repository';
import { type Candidate, rank } from './selection';

const MAX_AGENTS_TOLD = 30;
const CODING_AGENT: Model = { executor: 'acp' };

type Asking = RunRequest & { work: { kind: 'prompt' } };

/** A question, ready to be queued. With `outcome`, it needs no runner. */
export interface Seated {
  request: RunRequest;
  agent?: Agent;
  outcome?: FinalOutcome;
}

function describeTeam(candidates: Candidate[]): string {
  if (candidates.length === 0) return 'No other agent could take this task.';
  const lines = candidates.map(({ description, attempts, successes, ...facts }) =>
    JSON.stringify({
      ...facts,
      description: description && headOf(description, 500),
      record: `${successes} of its last ${attempts} attempts succeeded`,
    }),
  );
  return `## Agents that could take it\n\n${fenced(lines.join('\n'))}`;
}

/** Finds who answers the questions of one project, in one transaction. */
export class Bench {
  private candidates?: Candidate[];

  constructor(
    private readonly tx: Transaction,
    private readonly repository: JudgesRepository,
    private readonly agents: DefinedAgent[],
    private readonly capacity: Capacity,
  ) {}

  async seat(asking: Asking, question: Question, judge: Judge): Promise<Seated> {
    const model = this.modelFor(asking, question, judge);
    const own = this.agents.find(({ id }) => id === judgeIdOf(judge));
    const agent = model && {
      ...judgeAgent(judge, asking.projectId, model, own?.definition),
      stopped: own?.stopped ?? false,
    };
    const work = { ...asking.work, agentId: judgeIdOf(judge) };
    const request = { ...asking, work };

    if (question.staffing) {
      const ranking = rank(await this.listCandidates(asking, question.staffing), question.staffing);
      const finalists = ranking.finalists.slice(0, MAX_AGENTS_TOLD);
      const needsModel = ranking.isAmbiguous && agent && !question.staffing.rulesOnly;
      if (judge === 'selector' && !needsModel)
        return { request, outcome: this.choose(finalists[0], ranking.reason) };
      work.prompt += `\n\n${describeTeam(finalists)}`;
      if (judge === 'selector')
        work.question = questionFor(selectionAmong(finalists.map(({ id }) => id)), { judge });
    }
    if (agent) return { request, agent };
    const message = `No model is at hand for the ${judge}: no agent of the project has one, and no runner has a coding agent.`;
    return { request, outcome: { status: 'failed', failure: { reason: 'no_judge', message } } };
  }

  private choose(chosen: Candidate | undefined, because: string): FinalOutcome {
    // The next task of this batch is to see it as busy.
    if (chosen) chosen.load += 1;
    const reason = chosen ? because : 'No agent of the project can take it.';
    const summary = chosen ? `${chosen.id}: ${reason}` : reason;
    return {
      status: 'completed',
      result: { summary, answer: { agent: chosen?.id ?? null, reason, isByRule: true } },
    };
  }

  private definitionOf(id: string): AgentDefinition | undefined {
    return this.agents.find((agent) => agent.id === id)?.definition;
  }

  private canRun(asking: Asking, definition: AgentDefinition): boolean {
    const requirements = requirementsOf(asking, definition);
    return this.capacity.hasSuitableRunner({ projectId: asking.projectId, requirements });
  }

  /** A model that was asked for is waited for. Any other must have a runner now. A stopped agent still lends its own. */
  private modelFor(asking: Asking, { like }: Question, judge: Judge): Model | undefined {
    const own = this.definitionOf(judgeIdOf(judge));
    if (own && namesItsModel(own)) return {};
    const profile = ACP_PROFILES.find((name) => name === like);
    const lender = like ? (this.definitionOf(like) ?? (profile && { profile })) : undefined;
    const asked = like === null ? CODING_AGENT : lender && modelOf(lender);
    const others = this.agents.filter(({ definition }) => namesItsModel(definition));
    return (
      asked ??
      [...others.flatMap(({ definition }) => modelOf(definition) ?? []), CODING_AGENT].find((model) =>
        this.canRun(asking, model),
      )
    );
  }

  private async listCandidates(asking: Asking, { passedOver }: Staffing): Promise<Candidate[]> {
    this.candidates ??= await this.loadCandidates(asking.projectId);
    const left = this.candidates.filter(({ id }) => !passedOver.includes(id));
    // A plan that was written for an agent of this name still gets it.
    const named = left.filter(({ id }) => id === AUTO_AGENT);
    const atHand = left.filter(({ id }) => this.canRun(asking, this.definitionOf(id) ?? {}));
    return [named, atHand].find((some) => some.length > 0) ?? left;
  }

  private async loadCandidates(projectId: string): Promise<Candidate[]> {
    const judgeIds = JUDGES.map(judgeIdOf);
    const workers = this.agents.filter(
      ({ id, definition, stopped }) =>
        !stopped && definition.visibility !== 'internal' && !definition.ephemeral && !judgeIds.includes(id),
    );
    const records = await this.repository.listRecords(
      this.tx,
      projectId,
      workers.map(({ id }) => id),
    );
    const recordOf = new Map(records.map((record) => [record.id, record]));
    return workers.map(({ id, definition: { role, description, scope, capabilities = [], acpConfig } }) => ({
      ...{ id, role, description, scope, load: 0, attempts: 0, successes: 0 },
      capabilities: [...capabilities, ...(acpConfig?.capabilities ?? [])],
      ...recordOf.get(id),
    }));
  }
}
