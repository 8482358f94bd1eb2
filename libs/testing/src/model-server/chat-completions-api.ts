import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { type ModelAnswer, type ModelError, type ModelRequest, SCRIPTED_USAGE } from './script';
import { argumentsOf, piecesOf, sendJson, textOf, textSchema } from './wire';

const bodySchema = z.object({
  model: z.string(),
  stream: z.literal(true, 'Only streaming is scripted.'),
  tools: z.array(z.object({ function: z.object({ name: z.string() }) })).default([]),
  messages: z.array(z.object({ role: z.string(), content: textSchema.nullish() })),
});

const FINISH_REASONS = { refusal: 'content_filter', max_tokens: 'length' } as const;

export function readRequest(
  body: unknown,
  apiKey: string | undefined,
): { request: ModelRequest; stream: boolean } {
  const { model, stream, tools, messages } = bodySchema.parse(body);
  const textsOf = (...roles: string[]): string[] =>
    messages.filter(({ role }) => roles.includes(role)).map(({ content }) => textOf(content ?? ''));
  return {
    stream,
    request: {
      model,
      apiKey,
      body,
      system: textsOf('system', 'developer').join('\n'),
      prompt: textsOf('user').join('\n'),
      tools: tools.map((tool) => tool.function.name),
      // This format has no mark for a failed call.
      toolResults: textsOf('tool').map((text) => ({ text, isError: false })),
    },
  };
}

export function sendError(response: ServerResponse, { status, message, headers }: ModelError): void {
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  sendJson(response, status, { error: { message, type, param: null, code: null } }, headers);
}

export function sendAnswer(response: ServerResponse, answer: ModelAnswer, model: string): void {
  const { thinking, text = '', toolCalls = [], stopReason } = answer;
  const head = { id: `chatcmpl-${randomUUID()}`, object: 'chat.completion.chunk', created: 1, model };
  const chunk = (rest: object): string => `data: ${JSON.stringify({ ...head, ...rest })}\n\n`;
  const choice = (delta: object, reason: string | null = null): string =>
    chunk({ choices: [{ index: 0, delta, finish_reason: reason }] });

  const content = [
    { role: 'assistant', content: '' },
    ...(thinking ? [{ reasoning_content: thinking }] : []),
    ...piecesOf(text).map((piece) => ({ content: piece })),
    ...toolCalls.flatMap(({ name, input }, index) => [
      {
        tool_calls: [
          { index, id: `call_${randomUUID()}`, type: 'function', function: { name, arguments: '' } },
        ],
      },
      ...piecesOf(argumentsOf(input)).map((piece) => ({
        tool_calls: [{ index, function: { arguments: piece } }],
      })),
    ]),
  ].map((delta) => choice(delta));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (answer.cut) return void response.write(content.join(''), () => response.destroy());

  const { inputTokens, outputTokens } = SCRIPTED_USAGE;
  const usage = {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
  };
  const ordinary = toolCalls.length > 0 ? 'tool_calls' : 'stop';
  const ending = [
    choice({}, stopReason ? FINISH_REASONS[stopReason] : ordinary),
    chunk({ choices: [], usage }),
  ];
  response.end([...content, ...ending, 'data: [DONE]\n\n'].join(''));
}
