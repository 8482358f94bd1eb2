import { BEADS, CHECKLIST, MUSTER_YAML, SPEC_KIT, TASK_MASTER } from './fixtures/files';
import { writeBack } from './write-back';

function written(text: string, keys: string[], tag?: string) {
  return Buffer.from(writeBack(Buffer.from(text), keys, { fileName: 'tasks', tag }).bytes).toString();
}

describe.each([
  ['muster', MUSTER_YAML, 'build', MUSTER_YAML.replace('# first\n', '# first\n    done: true\n')],
  ['beads', BEADS, 's-2', BEADS.replace('"open"', '"closed"')],
  [
    'task-master',
    TASK_MASTER,
    '3.10',
    TASK_MASTER.replace('"View", "status": "pending"', '"View", "status": "done"'),
  ],
  ['spec-kit', SPEC_KIT, 'T005', SPEC_KIT.replace('[ ] T005', '[x] T005')],
  ['checklist', CHECKLIST, 'add-the-view', CHECKLIST.replace('[ ] Add the view', '[x] Add the view')],
])('a %s file', (_, before, key, after) => {
  it.each<[string, (text: string) => Buffer]>([
    ['UTF-8', (text) => Buffer.from(text)],
    [
      'a byte-order mark and Windows line ends',
      (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
    ],
    ['old Mac line ends', (text) => Buffer.from(text.replaceAll('\n', '\r'))],
    ['big-endian UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ])('changes only the mark, with %s', (_, save) => {
    expect(writeBack(save(before), [key, 'gone'], { fileName: 'tasks' })).toEqual({
      bytes: save(after),
      marked: [key],
    });
  });

  it('changes nothing the second time', () => {
    const bytes = Buffer.from(after);
    expect(writeBack(bytes, [key], { fileName: 'tasks' })).toEqual({ bytes, marked: [] });
  });
});

it.each([
  ['tasks:\n- {id: a, command: x}', 'tasks:\n- {id: a, done: true, command: x}'],
  ['tasks:\n- command: x\n  id: a', 'tasks:\n- command: x\n  id: a\n  done: true'],
  ['tasks:\n- id: a\n  done: false # soon', 'tasks:\n- id: a\n  done: true # soon'],
  ['tasks:\n- id: a\n  done:\n', 'tasks:\n- id: a\n  done: true\n'],
  ['{"tasks":[{"id":"a"}]}', '{"tasks":[{"id":"a","done":true}]}'],
  ['{"tasks": [{\n\t"id": "a"\n}]}', '{"tasks": [{\n\t"id": "a",\n\t"done": true\n}]}'],
  [
    'tasks:\n- &a {id: a}\n- {<<: *a, id: b}',
    'tasks:\n- &a {id: a, done: true}\n- {<<: *a, id: b, done: false}',
  ],
  ['- [X] b\n- [] a', '- [X] b\n- [X] a'],
  ['- [ ] b\n\x1B[1m- [ ] a\x1B[0m', '- [ ] b\n\x1B[1m- [x] a\x1B[0m'],
])('follows the style of %j', (before, after) => {
  expect(written(before, ['a'])).toBe(after);
});

it('marks only the tag that ran', () => {
  expect(written(TASK_MASTER, ['3'], 'next')).toBe(
    TASK_MASTER.replace('"Search", "status": "pending"', '"Search", "status": "done"'),
  );
});

it('finds an item in a checklist that was edited meanwhile', () => {
  expect(written('- [ ] New\n- [ ] Ship it', ['ship-it'])).toBe('- [ ] New\n- [x] Ship it');
});

it('refuses a file that was broken meanwhile', () => {
  expect(() => written('{"tasks": [', ['a'])).toThrow('Broken JSON');
});
