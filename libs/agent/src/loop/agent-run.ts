import type { Authority, EntryContent, Mail, NewMessage, OperationRequest, Verdict } from '@muster/contracts';
import type { Model, ToolDefinition } from '../model/model';
import type { Conversation } from '../rules/conversation';
import type { Tool, ToolOutput } from '../tools/tool';

/** A tool whose work is done elsewhere, so that a call can outlive the lease under which it was made. */
export interface DelegatingTool extends ToolDefinition {
  /** Their changes come into the working files, and they are cancelled when the run ends. */
  startsSubAgents: boolean;
  /** The same `callKey` again starts nothing new. With `waiting`, the run is suspended and later calls again. */
  delegate(
    input: Record<string, unknown>,
    callKey: string,
    signal: AbortSignal,
  ): Promise<ToolOutput | 'waiting'>;
}

export type AgentTool = Tool | DelegatingTool;

export interface Transcript {
  /** Adds a piece of text that is still coming. */
  append(type: 'message' | 'thought', piece: string): void;
  endOf(...types: ('message' | 'thought')[]): void;
  add(entry: EntryContent): void;
}

/** All that the loop needs for one lease of one run. */
export interface AgentRun {
  runId: string;
  prompt: string;
  systemPrompt: string;
  maxSteps: number | undefined;
  model: Model;
  tools: readonly AgentTool[];
  /** What its session had recorded when this lease began. The working files agree with it. */
  history: Conversation;
  transcript: Transcript;
  /** Aborted when all work must stop. */
  signal: AbortSignal;
  /** Aborted when there is only time left for a summary. */
  timeUp: AbortSignal;
  /** What it may do without asking. */
  authority: Authority;
  /** With `waiting`, the run is suspended and later asks again. */
  askPermission(request: OperationRequest, callKey: string): Promise<Verdict>;
  /** Each gives the messages that are not in the record yet. `check` may miss one that has only just been sent. */
  mailbox: { check(): Promise<Mail[]>; read(): Promise<Mail[]> };
  /** What to tell the agent if its last message will not do as an answer. */
  objectTo?(lastMessage: string): string | undefined;
  /** Nothing starts while the fleet is paused. */
  freeze: { readonly isFrozen: boolean; thawed(): Promise<void> };
  /** Settles once the message is committed. */
  store(message: NewMessage): Promise<void>;
  reportSteps(steps: number): Promise<void>;
  /** Saves the working files, where they can be saved, and gives the commit. */
  saveFiles(): Promise<string | undefined>;
  mask(text: string): string;
}
