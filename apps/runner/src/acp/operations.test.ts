import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { WorkingFolder } from '@muster/agent';
import { Sandbox } from '@muster/testing';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { operationsOf } from './operations';
import { applyUpdate } from './tool-call';

const sandbox = new Sandbox();
const home = dirname(sandbox.write('api/old.txt', 'old'));
symlinkSync(sandbox.write('web/page.txt', 'page'), join(home, 'link'));
afterAll(() => sandbox.remove());

const runs = (command: string) => ({ operation: 'run_command', parameters: { command } });
const deletes = (path: string) => ({ operation: 'delete_file', parameters: { path } });
const writes = (path: string, overwrites: boolean) => ({
  operation: 'write_file',
  parameters: { path, overwrites },
});
const at = (...paths: string[]) => ({ locations: paths.map((path) => ({ path })) });

it.each<[string, Partial<ToolCallUpdate>, object[]]>([
  ['a read', { kind: 'read', ...at('../web/page.txt') }, []],
  ['a command', { kind: 'execute', title: 'Build', rawInput: { command: 'make' } }, [runs('make')]],
  ['a command in its title', { kind: 'execute', title: 'make' }, [runs('make')]],
  [
    'a command in a shell',
    { kind: 'execute', rawInput: { command: ['/bin/bash', '-lc', 'make x'] } },
    [runs('make x')],
  ],
  ['a command in words', { kind: 'execute', rawInput: { command: ['echo', 'a; b'] } }, [runs("echo 'a; b'")]],
  ['a monitor', { title: 'Monitor', rawInput: { command: 'tail -f log' } }, [runs('tail -f log')]],
  ["a server's tool", { kind: 'execute', rawInput: { server: 'muster', tool: 'list_tasks' } }, []],
  [
    'an edit',
    { kind: 'edit', ...at('old.txt', join(home, 'new/a.txt')) },
    [writes('api/old.txt', true), writes('api/new/a.txt', false)],
  ],
  ['an edit through a link', { kind: 'edit', ...at('link') }, [writes('web/page.txt', true)]],
  ['an edit outside', { kind: 'edit', ...at('../../a') }, [writes(join(sandbox.root, 'a'), false)]],
  ['an edit that names no file', { kind: 'edit' }, [writes('/', true)]],
  [
    'a notebook',
    { title: 'NotebookEdit', rawInput: { notebook_path: 'old.txt' } },
    [writes('api/old.txt', true)],
  ],
  ['the deletion of a link', { kind: 'delete', ...at('link') }, [deletes('api/link')]],
  [
    'a deletion in a diff',
    { kind: 'edit', content: [{ type: 'diff', path: 'old.txt', newText: '', _meta: { kind: 'delete' } }] },
    [deletes('api/old.txt')],
  ],
  ['a move', { kind: 'move', ...at('old.txt', 'b') }, [deletes('api/old.txt'), writes('api/b', false)]],
])('reads %s', async (_, call, expected) => {
  const folder = await WorkingFolder.open({ root: sandbox.work, directory: home });
  expect(await operationsOf(applyUpdate(undefined, { toolCallId: 't', ...call }), folder)).toMatchObject(
    expected,
  );
});
