import { criticalPath, drawPlan, planJsonSchema, toMermaid, toYaml } from '@muster/plans';
import { plain, print, printJson } from '../support/output';
import { previewOf } from './preview';
import { SourceFile, type SourceFlags, warn } from './source-file';

export interface ShowFlags extends SourceFlags {
  format: 'text' | 'mermaid' | 'yaml';
  json?: boolean;
}

export async function show(file: string, flags: ShowFlags): Promise<void> {
  const read = (await SourceFile.open(file, flags)).read();
  const { plan } = read;
  warn(read.warnings);
  if (flags.json) printJson({ ...previewOf(plan, read), criticalPath: criticalPath(plan) });
  else if (flags.format === 'yaml') print(toYaml(plan).trimEnd());
  else if (flags.format === 'mermaid') print(toMermaid(plan).trimEnd());
  else print(plain(drawPlan(plan, { width: process.stdout.columns || 100 }).join('\n')));
}

export function schema(): void {
  printJson(planJsonSchema());
}
