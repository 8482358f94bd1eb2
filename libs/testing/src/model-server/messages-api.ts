import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { type ModelAnswer, type ModelError, type ModelRequest, SCRIPTED_USAGE } from './script';
import { argumentsOf, piecesOf, sendJson, textOf, textSchema } from './wire';

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  content: textSchema.optional(),
  is_error: z.boolean().optional(),
});
const bodySchema = z.object({
  model: z.string(),
  stream: z.boolean().default(false),
  system: textSchema.optional(),
  tools: z.array(z.object({ name: z.string() })).default([]),
  messages: z.array(z.object({ role: z.string(), content: z.union([z.string(), z.array(blockSchema)]) })),
});

const ERROR_TYPES: Record<ModelError['status'], string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  500: 'api_error',
  529: 'overloaded_error',
};

export function readRequest(
  json: unknown,
  apiKey: string | undefined,
): { request: ModelRequest; stream: boolean } {
  const { model, stream, system, tools, messages } = bodySchema.parse(json);
  const contents = messages.filter(({ role }) => role !== 'assistant').map(({ content }) => content);
  const toolResults = contents
    .flatMap((content) => (typeof content === 'string' ? [] : content))
    .filter(({ type }) => type === 'tool_result')
    .map((block) => ({ text: textOf(block.content), isError: block.is_error ?? false }));
  const prompt = contents.map((content) => textOf(content)).join('\n');
  return {
    stream,
    request: {
      model,
      apiKey,
      body: json,
      system: textOf(system),
      prompt,
      tools: tools.map(({ name }) => name),
      toolResults,
    },
  };
}

interface Block {
  whole: object;
  /** A stream opens the block empty and fills it with deltas. */
  empty: object;
  deltas: object[];
}

function blocksOf({ thinking, text, toolCalls = [] }: ModelAnswer): Block[] {
  const blocks: Block[] = [];
  if (thinking) {
    blocks.push({
      whole: { type: 'thinking', thinking, signature: 'scripted' },
      empty: { type: 'thinking', thinking: '', signature: '' },
      deltas: [
        { type: 'thinking_delta', thinking },
        { type: 'signature_delta', signature: 'scripted' },
      ],
    });
  }
  if (text) {
    blocks.push({
      whole: { type: 'text', text },
      empty: { type: 'text', text: '' },
      deltas: piecesOf(text).map((piece) => ({ type: 'text_delta', text: piece })),
    });
  }
  for (const { name, input } of toolCalls) {
    const call = { type: 'tool_use', id: `toolu_${randomUUID()}`, name };
    blocks.push({
      whole: { ...call, input },
      empty: { ...call, input: {} },
      deltas: piecesOf(argumentsOf(input)).map((piece) => ({
        type: 'input_json_delta',
        partial_json: piece,
      })),
    });
  }
  return blocks;
}

export function sendError(response: ServerResponse, { status, message, headers }: ModelError): void {
  sendJson(response, status, { type: 'error', error: { type: ERROR_TYPES[status], message } }, headers);
}

export function sendAnswer(
  response: ServerResponse,
  answer: ModelAnswer,
  model: string,
  stream: boolean,
): void {
  const blocks = blocksOf(answer);
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model };
  const usage = { input_tokens: SCRIPTED_USAGE.inputTokens, output_tokens: SCRIPTED_USAGE.outputTokens };
  const ending = {
    stop_reason: answer.stopReason ?? (answer.toolCalls?.length ? 'tool_use' : 'end_turn'),
    stop_sequence: null,
  };
  if (!stream) {
    if (answer.cut) response.destroy();
    else sendJson(response, 200, { ...message, content: blocks.map(({ whole }) => whole), ...ending, usage });
    return;
  }

  const event = (type: string, data: object = {}): string =>
    `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
  const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  const events = [
    event('message_start', { message: opening }),
    ...blocks.flatMap(({ empty, deltas }, index) => [
      event('content_block_start', { index, content_block: empty }),
      ...deltas.map((delta) => event('content_block_delta', { index, delta })),
      event('content_block_stop', { index }),
    ]),
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (answer.cut) response.write(events.slice(0, -1).join(''), () => response.destroy());
  else
    response.end(
      [...events, event('message_delta', { delta: ending, usage }), event('message_stop')].join(''),
    );
}
