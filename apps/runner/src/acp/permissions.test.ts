import type { PermissionOption, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Permissions } from '@muster/contracts';
import { decidePermission } from './permissions';
import { applyUpdate } from './tool-call';

const KINDS: PermissionOption['kind'][] = ['allow_always', 'reject_always', 'reject_once', 'allow_once'];
const NOTHING_ALLOWED = { canRunCommands: false, canDeleteFiles: false, canOverwriteFiles: false };

function decide(
  call: Partial<ToolCallUpdate>,
  permissions: Permissions,
  { exists = true, kinds = KINDS } = {},
) {
  const { outcome } = decidePermission({
    call: applyUpdate(undefined, { toolCallId: 't', ...call }),
    options: kinds.map((kind) => ({ kind, name: kind, optionId: kind })),
    permissions,
    touchesExistingFile: exists,
  });
  return outcome.outcome === 'selected' ? outcome.optionId : outcome.outcome;
}

it.each(['execute', 'delete', 'move', 'edit'] as const)('allows %s unless it is forbidden', (kind) => {
  expect(decide({ kind }, {})).toBe('allow_once');
  expect(decide({ kind }, NOTHING_ALLOWED)).toBe('reject_once');
});

it('allows reading and new files whatever is forbidden', () => {
  expect(decide({ kind: 'read' }, NOTHING_ALLOWED)).toBe('allow_once');
  expect(decide({ kind: 'edit', locations: [{ path: 'a' }] }, NOTHING_ALLOWED, { exists: false })).toBe(
    'allow_once',
  );
});

it('takes an edit that names no file for an overwrite', () => {
  expect(decide({ kind: 'edit' }, { canOverwriteFiles: false }, { exists: false })).toBe('reject_once');
});

it('sees a deletion in a diff', () => {
  const content = [{ type: 'diff' as const, path: 'a', newText: '', _meta: { kind: 'delete' } }];
  expect(decide({ kind: 'edit', content }, { canDeleteFiles: false })).toBe('reject_once');
});

it.each([
  ['rm -rf build', 'reject_once'],
  ['make\n/bin/rm a', 'reject_once'],
  ['git clean -fd', 'reject_once'],
  ['find . -name "*.o" -delete', 'reject_once'],
  ['npm run format', 'allow_once'],
  ['docker run --rm image', 'allow_once'],
  ['cat src/rm.c', 'allow_once'],
])('without canDeleteFiles, answers %j with %s', (command, answer) => {
  expect(decide({ kind: 'execute', rawInput: { command } }, { canDeleteFiles: false })).toBe(answer);
});

it('never picks an option that would outlive the run', () => {
  expect(decide({ kind: 'read' }, {}, { kinds: ['allow_always', 'reject_always'] })).toBe('cancelled');
});
