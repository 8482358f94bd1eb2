// Does the work of `tsc` and of ESLint, for all but the tests. Both need every type, so they share one program.
import { ESLint } from 'eslint';
import { resolve } from 'node:path';
import ts from 'typescript';

const host = {
  ...ts.sys,
  getNewLine: () => ts.sys.newLine,
  getCanonicalFileName: (name) => name,
  onUnRecoverableConfigFileDiagnostic(diagnostic) {
    throw new Error(ts.formatDiagnostic(diagnostic, host));
  },
};

// The dashboard has a browser's types, and so a program of its own.
const [folder] = process.argv.slice(2);
const config = ts.getParsedCommandLineOfConfigFile(resolve(folder, 'tsconfig.json'), undefined, host);
const program = ts.createProgram({
  rootNames: config.fileNames,
  options: config.options,
  configFileParsingDiagnostics: ts.getConfigFileParsingDiagnostics(config),
});
const typeErrors = ts.getPreEmitDiagnostics(program);
process.stdout.write(ts.formatDiagnostics(typeErrors, host));

const inProgram = new Set(config.fileNames);
const eslint = new ESLint({
  ignorePatterns: ['**/*.test.ts', ...(folder === '.' ? ['apps/web'] : [])],
  overrideConfig: {
    files: [(path) => inProgram.has(path)],
    languageOptions: { parserOptions: { projectService: false, programs: [program] } },
  },
});
const faulty = (await eslint.lintFiles(folder)).filter(({ messages }) => messages.length > 0);
process.stdout.write(await (await eslint.loadFormatter()).format(faulty));

process.exitCode = typeErrors.length > 0 || faulty.length > 0 ? 1 : 0;
