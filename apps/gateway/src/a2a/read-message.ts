import { type Part, Role, type SendMessageRequest } from '@a2a-js/sdk';
import {
  ContentTypeNotSupportedError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
} from '@a2a-js/sdk/errors';
import { type Agent, fenced, storableText } from '@muster/contracts';
import { mediaTypeOf, modesOf } from './agent-card';

const LONGEST_ID = 200;

export interface IncomingMessage {
  messageId: string;
  contextId: string | undefined;
  taskId: string | undefined;
  text: string;
}

/** The SDK gives a missing id as an empty one. */
export function readId(field: string, id: string): string | undefined {
  if (id.length <= LONGEST_ID && storableText(id) === id) return id || undefined;
  throw new RequestMalformedError(`${field} must be text of at most ${LONGEST_ID} characters.`);
}

function allows(modes: string[], type: string): boolean {
  return modes.some((mode) => [type, '*/*', type.replace(/\/.*/, '/*')].includes(mode));
}

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new ContentTypeNotSupportedError('A file must be text in UTF-8.');
  }
}

function textOf({ content, mediaType, filename }: Part, inputModes: string[]): string {
  if (!content) throw new RequestMalformedError('A part of the message has no content.');
  if (content.$case === 'url')
    throw new ContentTypeNotSupportedError('Muster fetches no files. Send the content itself.');
  const type = mediaTypeOf(mediaType || (content.$case === 'data' ? 'json' : 'text'));
  // Every agent takes a prompt in words.
  if (!(content.$case === 'text' && type === 'text/plain') && !allows(inputModes, type))
    throw new ContentTypeNotSupportedError(`This agent takes ${inputModes.join(', ')}.`);
  if (content.$case === 'text') return content.value;
  const body = content.$case === 'data' ? JSON.stringify(content.value, null, 2) : decode(content.value);
  return filename ? `${filename}:\n${fenced(body)}` : fenced(body);
}

/** Checks a message against the agent's card, and makes one prompt of its parts. */
export function readMessage({ message, configuration }: SendMessageRequest, agent: Agent): IncomingMessage {
  const messageId = message && readId('message.messageId', message.messageId);
  if (!messageId) throw new RequestMalformedError('Send a message with a messageId.');
  if (message.role !== Role.ROLE_USER) throw new RequestMalformedError("message.role must be the user's.");
  if (configuration?.taskPushNotificationConfig) throw new PushNotificationNotSupportedError();

  const modes = modesOf(agent);
  const accepted = configuration?.acceptedOutputModes.map(mediaTypeOf) ?? [];
  if (accepted.length > 0 && !modes.output.some((type) => allows(accepted, type)))
    throw new ContentTypeNotSupportedError(`This agent answers in ${modes.output.join(', ')}.`);

  const text = storableText(message.parts.map((part) => textOf(part, modes.input)).join('\n\n'));
  if (text.trim() === '') throw new RequestMalformedError('The message is empty.');
  return {
    messageId,
    contextId: readId('message.contextId', message.contextId),
    taskId: readId('message.taskId', message.taskId),
    text,
  };
}
