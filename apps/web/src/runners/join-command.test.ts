import { runnerCommand } from './join-command';

test('tags stay one word of the command, whatever they hold', () => {
  expect(runnerCommand(['runner'], ' gpu, macos,', '2')).toBe('muster runner --tags gpu,macos --slots 2');
  expect(runnerCommand(['runner'], "ana's $box", '')).toBe(String.raw`muster runner --tags 'ana'\''s $box'`);
});
