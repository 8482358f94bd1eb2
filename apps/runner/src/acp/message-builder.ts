import { type EntryContent, headOf, type MessagePart, type NewMessage, type Usage } from '@muster/contracts';

const LONGEST_PART = 1024 * 1024;

/** Its `step` counts from the start of this run. */
export type DraftMessage = Omit<NewMessage, 'position'>;

/**
 * Makes messages of a turn's transcript entries. ACP does not say where a model call begins, so a new step is
 * counted whenever the agent goes on after all its tool calls have been answered.
 */
export class MessageBuilder {
  steps = 0;
  private isStepOver = true;
  private parts: MessagePart[] = [];
  private readonly openCalls = new Map<string, { toolName: string; step: number; startedAt: number }>();

  /** `clean` is given each text once it is whole. */
  constructor(
    private readonly emit: (message: DraftMessage) => void,
    private readonly clean: (text: string) => string,
  ) {}

  observe({ type, text, tool, usage }: EntryContent): void {
    if (type === 'message' || type === 'thought') {
      this.addText(type === 'message' ? 'text' : 'reasoning', text);
    } else if (type === 'tool_call' && tool) {
      this.addCall(tool.id, tool.name, text);
    } else if (type === 'tool_result' && tool) {
      this.addResult(tool.id, text, tool.status === 'failed' ? 'failed' : 'completed');
    } else if (type === 'usage') {
      this.endMessage(usage);
    }
  }

  /** Adds a message that is not the agent's own. */
  add(message: Omit<DraftMessage, 'step'>): void {
    this.endMessage();
    const content = message.content.map((part) =>
      'text' in part ? { ...part, text: this.clean(part.text) } : part,
    );
    this.emit({ ...message, content, step: this.steps });
  }

  /** For the end of each turn. */
  finish(): void {
    this.endMessage();
    for (const id of this.openCalls.keys())
      this.addResult(id, 'The turn ended before this call did.', 'unknown');
    this.isStepOver = true;
  }

  private enterStep(): void {
    if (this.isStepOver) this.steps++;
    this.isStepOver = false;
  }

  private addText(type: 'text' | 'reasoning', text: string): void {
    const last = this.parts.at(-1);
    if (last?.type === type) last.text = headOf(last.text + text, LONGEST_PART);
    else this.parts.push({ type, text });
    this.enterStep();
  }

  /** The message ends here, so that a call is on record while it runs. */
  private addCall(callId: string, toolName: string, input: string): void {
    this.enterStep();
    this.parts.push({ type: 'tool-call', callId, toolName, input: this.clean(input) });
    this.openCalls.set(callId, { toolName, step: this.steps, startedAt: performance.now() });
    this.endMessage();
  }

  private addResult(callId: string, text: string, status: 'completed' | 'failed' | 'unknown'): void {
    const call = this.openCalls.get(callId);
    if (!call) return;
    this.endMessage();
    this.openCalls.delete(callId);
    this.isStepOver = this.openCalls.size === 0;
    const { toolName, step, startedAt } = call;
    const output = headOf(this.clean(text), LONGEST_PART);
    const durationMs = Math.round(performance.now() - startedAt);
    this.emit({
      step,
      role: 'tool',
      content: [{ type: 'tool-result', callId, toolName, output, status, durationMs }],
    });
  }

  private endMessage(usage?: Usage): void {
    if (this.parts.length === 0 && !usage) return;
    const content = this.parts.map((part) =>
      'text' in part ? { ...part, text: this.clean(part.text) } : part,
    );
    this.parts = [];
    this.emit({ step: this.steps, role: 'assistant', content, ...(usage && { usage }) });
  }
}
