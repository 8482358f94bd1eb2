interface Replacement {
  oldText: string;
  newText: string;
  replaceAll: boolean;
}

const BOM = '\uFEFF';

function withLineEnding(text: string, ending: string): string {
  return text.replace(/\r?\n/g, ending);
}

/** Replaces exact text. A model cannot see a BOM or the kind of line ending, so both follow the file. */
export function replaceText(content: string, replacement: Replacement): { content: string; count: number } {
  const bom = content.startsWith(BOM) ? BOM : '';
  const body = content.slice(bom.length);
  const { oldText, newText, replaceAll } = replacement;
  const usualEnding = /\r?\n/.exec(body)?.[0] ?? '\n';
  // The other ending is for a file that mixes them.
  const ending = [usualEnding, '\r\n', '\n'].find((each) => body.includes(withLineEnding(oldText, each)));
  const parts = body.split(ending ? withLineEnding(oldText, ending) : oldText);
  const count = parts.length - 1;
  if (count === 0) {
    throw new Error(
      'old_text is not in the file. Read the file, and copy the text exactly, spaces included.',
    );
  }
  if (count > 1 && !replaceAll) {
    throw new Error(`old_text is in the file ${count} times. Add lines around it, or set replace_all.`);
  }
  return { content: bom + parts.join(withLineEnding(newText, ending ?? usualEnding)), count };
}
