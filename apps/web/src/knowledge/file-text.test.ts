import { textIn } from './file-text';

const read = (content) => textIn(new File([content], 'notes.md'));
const utf16 = () => Buffer.from('\uFEFFCafé\r\nmenu', 'utf16le');

test('a file reads the same however it was saved', async () => {
  for (const content of ['Café\nmenu', '\uFEFFCafé\r\nmenu', 'Café\rmenu', utf16(), utf16().swap16()])
    expect(await read(content)).toBe('Café\nmenu');
});

test('what cannot be a document is refused by name', async () => {
  await expect(read(Buffer.from('Café', 'latin1'))).rejects.toThrow('notes.md is not text');
  await expect(read('a\0b')).rejects.toThrow('notes.md is not text');
  await expect(read(' \n')).rejects.toThrow('notes.md is empty');
  await expect(read('a'.repeat(2_000_001))).rejects.toThrow('notes.md is longer than 2,000,000');
});
