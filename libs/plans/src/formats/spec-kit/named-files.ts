/** Tasks cite these as their source, and do not edit them. */
const DESIGN_DOCUMENTS = /^(spec|plan|tasks|research|data-model|quickstart|constitution)\.md$/;
const FILE_NAME =
  /^([\w@[\]+.-]*[\w\]]{2}\.[a-z][a-z\d]{0,9}|\w\.[a-z]{2,4}|\.[a-z][\w.-]{2,}|(Docker|Make|Gem|Proc)file)$/;
const PRODUCT_NAME = /^[A-Z]\w*\.js$/;

const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

function filesIn(text: string): string[] {
  return text
    .split(/[\s`"'“”‘’,;*<>]+/)
    .filter((word) => word.length < 300 && !word.includes('://'))
    .map((word) =>
      word
        .replaceAll('\\', '/')
        .replace(/^\(?(\.?\/)?/, '')
        .replace(/(:\d+)?[).:!?]*$/, ''),
    )
    .filter(
      (word) => FILE_NAME.test(baseName(word)) && !PRODUCT_NAME.test(word) && !DESIGN_DOCUMENTS.test(word),
    );
}

/** The files that each text names. A bare name stands for the one path with that name, if there is just one. */
export function namedFiles(texts: readonly string[]): string[][] {
  const named = texts.map(filesIn);
  const paths = new Map<string, string>();
  for (const path of new Set(named.flat().filter((file) => file.includes('/')))) {
    const name = baseName(path);
    paths.set(name, paths.has(name) ? name : path);
  }
  return named.map((files) => [...new Set(files.map((file) => paths.get(file) ?? file))]);
}
