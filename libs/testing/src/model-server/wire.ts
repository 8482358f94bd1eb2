import type { ServerResponse } from 'node:http';
import { z } from 'zod';

export const textSchema = z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]);

export function textOf(content: z.infer<typeof textSchema> = ''): string {
  return typeof content === 'string' ? content : content.flatMap(({ text }) => text ?? []).join('\n');
}

/** Text comes in small pieces, as from a real model, so that readers have to join them. */
export function piecesOf(text: string): string[] {
  return text.match(/.{1,12}/gsu) ?? [];
}

export function argumentsOf(input: Record<string, unknown> | string): string {
  return typeof input === 'string' ? input : JSON.stringify(input);
}

export function sendJson(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
