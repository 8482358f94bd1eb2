import { itemsIn } from '../ui/field-text';

function shellWord(text: string): string {
  return /^[\w.,:/=@+-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function runnerCommand(words: string[], tags: string, slots: string): string {
  const tagList = itemsIn(tags).join(',');
  return ['muster', ...words, ...(tagList ? ['--tags', tagList] : []), ...(slots ? ['--slots', slots] : [])]
    .map(shellWord)
    .join(' ');
}
