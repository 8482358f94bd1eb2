import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import type { ToolOutput } from '../tools/tool';

function sizeOf(base64: string): string {
  return `${Buffer.byteLength(base64, 'base64')} bytes`;
}

function describe(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return `[${block.type} not shown: ${block.mimeType}, ${sizeOf(block.data)}]`;
    case 'resource_link':
      return `[link to ${block.name}: ${block.uri}] ${block.description ?? ''}`.trimEnd();
    case 'resource': {
      const { resource } = block;
      if ('text' in resource) return `[resource ${resource.uri}]\n${resource.text}`;
      return `[resource ${resource.uri} not shown: ${resource.mimeType ?? 'binary'}, ${sizeOf(resource.blob)}]`;
    }
  }
}

/** A server's answer as text, with a description in place of whatever is not. */
export function toToolOutput({ content, structuredContent, isError }: CallToolResult): ToolOutput {
  const parts = content.map(describe);
  if (structuredContent && !content.some(({ type }) => type === 'text')) {
    parts.push(JSON.stringify(structuredContent));
  }
  return { text: parts.join('\n') || '[No output.]', isError: isError === true };
}
