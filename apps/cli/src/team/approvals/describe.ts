import {
  AGENT_OPERATIONS,
  type Approval,
  headOf,
  HUMAN,
  isApprovalOpen,
  suggestPrefixes,
} from '@muster/contracts';
import { shortId } from '../../support/find';
import type { Colors } from '../../support/output';
import { elapsed } from '../../support/time';

/** Whatever steers a terminal, reorders text, or shows as nothing or as a plain space. */
const UNSEEN = /[^\P{Cc}\n\t]|[^\P{Z} ]|[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;
/** Past this, the start of a value may have left the screen. */
const LONG_LINES = 12;
const LONG_LENGTH = 800;

/** Nothing is dropped: what a person approves must be what they saw. */
export function visible(text: string): string {
  return text.replace(
    UNSEEN,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}

export function visibleLine(text: string): string {
  return visible(text).replaceAll('\n', '⏎');
}

/** The prefixes that would cover its command. None for another operation, or for what one agent asks of another. */
export function prefixesFor({
  operation,
  operationDetails,
  requestingAgentId,
  targetAgentId,
}: Approval): string[] {
  const isOwnCommand = operation === 'run_command' && requestingAgentId === targetAgentId;
  return isOwnCommand ? suggestPrefixes(String(operationDetails.parameters.command)) : [];
}

export function canBePermanent({ operation, requestingAgentId, targetAgentId }: Approval): boolean {
  return (
    AGENT_OPERATIONS.some((name) => name === operation) &&
    requestingAgentId !== null &&
    targetAgentId !== null
  );
}

export function quotedList(texts: string[]): string {
  return texts.map((text) => `"${visibleLine(text)}"`).join(' and ');
}

export function fateOf({ status, approverAgentId, resolvedBy, reason }: Approval): string {
  if (isApprovalOpen(status)) return `waits for ${approverAgentId === HUMAN ? 'a person' : approverAgentId}`;
  return visibleLine(`${status}${resolvedBy ? ` by ${resolvedBy}` : ''}${reason ? `: ${reason}` : ''}`);
}

function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  const isListOfLines =
    Array.isArray(value) && value.every((item) => typeof item === 'string' && !item.includes('\n'));
  return isListOfLines ? value.join('\n') : JSON.stringify(value, null, 2);
}

/** Every line of a value is behind a bar, so that it cannot pass for Muster's own words. */
function parameterLines(parameters: Record<string, unknown>, { dim, yellow }: Colors): string[] {
  const given = Object.entries(parameters).filter(
    ([, value]) => value !== null && !(Array.isArray(value) && value.length === 0),
  );
  const width = Math.max(0, ...given.map(([name]) => visibleLine(name).length));
  return given.flatMap(([name, value]) => {
    const text = visible(textOf(value));
    const lines = text.split('\n');
    const label = visibleLine(name);
    const isLong = lines.length > LONG_LINES || text.length > LONG_LENGTH;
    return [
      ...lines.map((line, at) => `  ${dim(`${(at === 0 ? label : '').padEnd(width)} │`)} ${line}`),
      ...(isLong
        ? [
            yellow(
              `  The ${label} above has ${text.length} characters on ${lines.length} line(s). Read it from its start.`,
            ),
          ]
        : []),
    ];
  });
}

/** A request with all that decides what will happen. */
export function describeApproval(approval: Approval, colors: Colors): string {
  const { id, projectId, taskKey, runId, summary, urgency, escalations, operationDetails, createdAt } =
    approval;
  const { bold, dim, red, yellow } = colors;
  const place = [
    `project ${projectId}`,
    taskKey && `task ${visibleLine(taskKey)}`,
    runId && `run ${shortId(runId)}`,
  ];
  const facts = [...place, `asked ${elapsed(createdAt)} ago`, fateOf(approval)].filter(Boolean).join(' · ');
  const purpose = operationDetails.originalRequest.replace(/\s+/g, ' ').trim();
  return [
    `${yellow(shortId(id))}  ${bold(visibleLine(summary))}${urgency === 'normal' ? '' : `  ${red(urgency)}`}`,
    dim(`  ${facts}`),
    ...(purpose && operationDetails.originalRequest !== summary
      ? [dim(`  for: ${visible(headOf(purpose, 200))}`)]
      : []),
    ...escalations.map(
      ({ from, by, reason }) =>
        `  ${by === from ? `${from} passed it on` : `${by} took it from ${from}`}: ${visibleLine(reason)}`,
    ),
    ...parameterLines(operationDetails.parameters, colors),
  ].join('\n');
}

/** For someone who cannot be asked. */
export function answerHint(approval: Approval): string {
  const id = shortId(approval.id);
  const prefixes = prefixesFor(approval);
  return [
    `  Allow it once:  muster approve ${id}`,
    ...(prefixes.length > 0
      ? [`  From now on:    muster approve ${id} --prefix   (${quotedList(prefixes)} in this project)`]
      : []),
    `  Refuse it:      muster deny ${id} --reason "..."`,
  ].join('\n');
}
