import type { PermissionOption, RequestPermissionOutcome } from '@agentclientprotocol/sdk';
import { isServerToolAllowed } from '@muster/agent';
import type { Permissions, ToolFilter } from '@muster/contracts';
import { inputOf, type ToolCall } from './tool-call';

/** The plain ways to delete from a shell. There are endless others. */
const DELETING_COMMAND = /(?<![\w.-])(rm|rmdir|unlink|shred|git +clean|-delete)(?![\w./-])/;

export interface Decision {
  outcome: RequestPermissionOutcome;
  /** Why it was not allowed. */
  denial?: string;
}

function deletes(call: ToolCall): boolean {
  if (call.kind === 'execute')
    return DELETING_COMMAND.test(`${call.title} ${inputOf(call).replaceAll(/\\[nt]/g, ' ')}`);
  // Codex reports a deletion as an edit.
  return (
    call.kind === 'delete' || call.kind === 'move' || call.diffs.some(({ _meta }) => _meta?.kind === 'delete')
  );
}

function denialOf(
  call: ToolCall,
  permissions: Permissions,
  touchesExistingFile: boolean,
): string | undefined {
  if (permissions.canRunCommands === false && call.kind === 'execute') return 'canRunCommands is false';
  if (permissions.canDeleteFiles === false && deletes(call)) return 'canDeleteFiles is false';
  const mayOverwrite =
    (call.kind === 'edit' || call.kind === 'move') && (touchesExistingFile || call.paths.length === 0);
  if (permissions.canOverwriteFiles === false && mayOverwrite) return 'canOverwriteFiles is false';
  return undefined;
}

function denialByFilter({ name: fullName }: ToolCall, filter: ToolFilter): string | undefined {
  const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(fullName) ?? [];
  const isAllowed = !server || !name || isServerToolAllowed(filter, { server, name }, []);
  return isAllowed ? undefined : "it is not among the agent's tools";
}

/** Options are picked by kind, since their ids differ between agents. An "always" could outlive the run. */
export function decidePermission(request: {
  call: ToolCall;
  options: readonly PermissionOption[];
  permissions: Permissions;
  filter?: ToolFilter;
  touchesExistingFile: boolean;
}): Decision {
  const { call, options, permissions, filter = {}, touchesExistingFile } = request;
  const select = (kind: PermissionOption['kind']): RequestPermissionOutcome | undefined => {
    const option = options.find((candidate) => candidate.kind === kind);
    return option && { outcome: 'selected', optionId: option.optionId };
  };
  const denial = denialOf(call, permissions, touchesExistingFile) ?? denialByFilter(call, filter);
  const allowed = denial ? undefined : select('allow_once');
  if (allowed) return { outcome: allowed };
  return {
    outcome: select('reject_once') ?? { outcome: 'cancelled' },
    denial: denial ?? 'the agent offered no way to allow it just once',
  };
}
