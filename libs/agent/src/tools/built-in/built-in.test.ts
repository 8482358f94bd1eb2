import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Workbench } from '../fixtures/workbench';
import { replaceText } from './replace-text';

let bench: Workbench;
let tools: Awaited<ReturnType<Workbench['open']>>;
const at = (name: string) => join(bench.directory, name);
const read = (name: string) => readFileSync(at(name), 'utf8');
const text = async (name: string, input: object) => (await tools.call(name, input)).text;
const refusal = (words: string) => ({ isError: true, text: expect.stringContaining(words) });

beforeEach(async () => {
  bench = new Workbench();
  tools = await bench.open();
});
afterEach(() => bench.remove());

it('writes, edits, reads and deletes a file', async () => {
  await tools.call('write_file', { path: 'a/b/c.txt', content: 'one\ntwo\n' });
  await tools.call('edit_file', { path: at('a/b/c.txt'), old_text: 'two', new_text: '$& three' });
  expect(await text('read_file', { path: 'a/b/c.txt', offset: null })).toBe('one\n$& three\n');
  expect(await tools.call('delete_file', { path: 'a' })).toEqual(refusal('not empty'));
  await tools.call('delete_file', { path: 'a/b/c.txt' });
  expect(await tools.call('read_file', { path: 'a/b/c.txt' })).toEqual(refusal('no such file'));
});

it.each([[{}], ['text'], [{ path: 'a\0b', content: '' }], [{ path: 3, content: 'x' }]])(
  'refuses the input %j',
  async (input) => {
    expect(await tools.call('write_file', input)).toEqual(refusal('Invalid arguments'));
  },
);

describe('the working folder', () => {
  beforeEach(() => {
    bench.write('../secret.txt', 'hidden');
    bench.write('../work-too/secret.txt', 'hidden');
    bench.write('.git/config', 'hidden');
    symlinkSync('../secret.txt', at('link'));
    symlinkSync('../new.txt', at('dangling'));
    symlinkSync('dangling', at('chain'));
    symlinkSync(bench.outside, at('parent'));
    symlinkSync('.git', at('git'));
  });

  it.each([
    '../secret.txt',
    '../work-too/secret.txt',
    'link',
    'dangling',
    'chain',
    'parent/secret.txt',
    'parent/new/file',
    '.git/config',
    '.GIT/config',
    'git/config',
    'sub/.git',
  ])('keeps every tool from %s', async (path) => {
    const input = { path, content: 'x', old_text: 'hidden', new_text: 'x', pattern: 'hidden' };
    for (const name of ['read_file', 'write_file', 'edit_file', 'list_files', 'search_files']) {
      expect(await tools.call(name, input)).toEqual({
        isError: true,
        text: expect.stringMatching(/outside|git's/),
      });
    }
    await tools.call('delete_file', input);
    expect(readdirSync(bench.outside).sort()).toEqual(['secret.txt', 'work', 'work-too']);
    expect(['../secret.txt', '../work-too/secret.txt', '.git/config'].map(read)).toEqual(
      Array(3).fill('hidden'),
    );
  });

  it('does not search through links that lead outside', async () => {
    expect(await text('search_files', { pattern: 'hidden' })).toBe('No matches.');
  });

  it('follows links that stay inside, and refuses a loop of them', async () => {
    symlinkSync('made/later.txt', at('inside'));
    symlinkSync('loop', at('loop'));
    await tools.call('write_file', { path: 'inside', content: 'here' });
    expect(read('made/later.txt')).toBe('here');
    expect(await tools.call('write_file', { path: 'loop', content: '' })).toEqual(refusal('loop'));
    expect(await text('write_file', { path: '..dots', content: '' })).toContain('Created');
  });
});

it('reads a long file in pages that add up to the whole', async () => {
  const content = Array.from({ length: 5000 }, (_, index) => `this is line ${index}\n`).join('');
  bench.write('long.txt', content);
  let whole = '';
  for (let offset: number | undefined = 1; offset;) {
    const [page, next]: string[] = (await text('read_file', { path: 'long.txt', offset })).split(
      /\[Lines .* offset (\d+)\.\]/,
    );
    whole += page;
    offset = Number(next);
  }
  expect(whole).toBe(content);
});

it('is bounded on huge files, binary files, pipes and runaway patterns', async () => {
  truncateSync(bench.write('huge.txt', 'x'.repeat(9000)), 2 ** 32);
  bench.write('image.png', Buffer.from([137, 80, 0, 1]));
  bench.write('slow.txt', `${'a'.repeat(60)}!`);
  execFileSync('mkfifo', [at('pipe')]);

  expect(await text('read_file', { path: 'huge.txt' })).toMatch(/^[^]{24000,24200}$/);
  expect(await tools.call('edit_file', { path: 'huge.txt', old_text: 'x', new_text: '' })).toEqual(
    refusal('too large'),
  );
  expect(await tools.call('read_file', { path: 'image.png' })).toEqual(refusal('binary'));
  expect(await tools.call('read_file', { path: 'pipe' })).toEqual(refusal('not a regular file'));
  expect(await tools.call('write_file', { path: 'pipe', content: '' })).toEqual(
    refusal('not a regular file'),
  );
  expect(await tools.call('search_files', { pattern: '^(a+)+$' })).toEqual(refusal('too long'));
  expect(await tools.call('search_files', { pattern: '(' })).toEqual(refusal('Invalid regular expression'));
});

describe('edit_file', () => {
  it('keeps the byte-order mark, the line endings and the mode', async () => {
    chmodSync(bench.write('a.txt', '\uFEFFone\r\ntwo\r\n'), 0o755);
    await tools.call('edit_file', { path: 'a.txt', old_text: 'one\ntwo', new_text: '1\n2\n3' });
    expect(read('a.txt')).toBe('\uFEFF1\r\n2\r\n3\r\n');
    expect(statSync(at('a.txt')).mode & 0o777).toBe(0o755);
  });

  it('gives the same result for either line ending', () => {
    const piece = fc.string({ unit: fc.constantFrom('a', 'b', '\n'), maxLength: 6 });
    const crlf = (each: string) => each.replaceAll('\n', '\r\n');
    const property = fc.property(piece, piece.filter(Boolean), piece, (before, oldText, newText) => {
      const content = `\n${before}${oldText}`;
      const edit = (each: string) => replaceText(each, { oldText, newText, replaceAll: true }).content;
      expect(edit(crlf(content))).toBe(crlf(edit(content)));
    });
    fc.assert(property, { seed: 1 });
  });

  it('changes nothing unless the text is there once, and the file is UTF-8', async () => {
    bench.write('a.txt', 'x x');
    bench.write('latin.txt', Buffer.from('x é', 'latin1'));
    const edit = { path: 'a.txt', old_text: 'x', new_text: 'y' };
    expect(await tools.call('edit_file', edit)).toEqual(refusal('2 times'));
    expect(await tools.call('edit_file', { ...edit, old_text: 'z' })).toEqual(refusal('not in the file'));
    expect(await tools.call('edit_file', { ...edit, path: 'latin.txt' })).toEqual(refusal('not UTF-8'));
    expect(await text('edit_file', { ...edit, replace_all: true })).toContain('2 places');
  });

  it('loses none of many edits at once', async () => {
    const letters = [...'abcdefghij'];
    bench.write('a.txt', letters.join(''));
    await Promise.all(
      letters.map((each) =>
        tools.call('edit_file', { path: 'a.txt', old_text: each, new_text: each.toUpperCase() }),
      ),
    );
    expect(read('a.txt')).toBe('ABCDEFGHIJ');
  });
});

it('lists and searches what git does not ignore, unless the path names it', async () => {
  execFileSync('git', ['init', '-q', bench.directory]);
  bench.write('.gitignore', 'dist\n');
  for (const name of ['dist/a.js', 'src/a.ts', 'src/deep/é.ts']) bench.write(name, 'first\r\nNeedle\r\n');
  expect(await text('list_files', {})).toBe('.gitignore\nsrc/a.ts\nsrc/deep/é.ts');
  expect(await text('list_files', { path: 'dist' })).toBe('dist/a.js');
  expect(await text('list_files', { glob: 'src/*.ts' })).toBe('src/a.ts');
  expect(await text('search_files', { pattern: 'needle$', ignore_case: true, glob: '*.ts' })).toBe(
    'src/a.ts:2: Needle\nsrc/deep/é.ts:2: Needle',
  );
});

it("gives a command's output and how it ended", async () => {
  expect(await tools.call('run_command', { command: 'echo hi; exit 3' })).toEqual({
    text: 'hi\n[Exit code 3.]',
    isError: true,
  });
  expect(await tools.call('run_command', { command: 'exec sleep 100', timeout: 0.1 })).toEqual(
    refusal('Timed out'),
  );
});

it('offers only what the filter allows', async () => {
  const filtered = await bench.open({ agent: { tools: ['*_file'], disallowedTools: ['edit_*'] } });
  expect(filtered.names).toEqual(['read_file', 'write_file', 'delete_file']);
});
