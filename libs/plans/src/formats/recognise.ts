import { NO_TASKS } from '../check/check-plan';
import { parseJson, parseJsonLines } from '../source/json';
import { CHECKBOX, parseMarkdown } from '../source/markdown';
import { parsableText } from '../source/parsable-text';
import { refuse } from '../source/refusal';
import { itemsOf, type Tree } from '../source/tree';
import { parseYaml } from '../source/yaml';
import { beadsSource, looksLikeBeads } from './beads';
import { checklistSource } from './checklist';
import type { Source, SourceOptions } from './format';
import { musterSource } from './muster';
import { looksLikeSpecKit, specKitSource } from './spec-kit/spec-kit';
import { looksLikeTaskMaster, taskMasterSource } from './task-master';

const JSON_START = /^(\/[/*]|\{\s*("|\/[/*]|\}|$)|\[\s*([{["\]]|$))/;
const JSON_LINES = /^\{.*\}[ \t,]*\r?\n\s*\{/m;
const YAML_TASK_FIELD = /^[ \t]*(- +)?(\{ *)?["']?(id|prompt|command|description|systemPrompt)["']?:/m;
const UNRECOGNISED =
  `${NO_TASKS} Muster reads its own YAML or JSON, beads issues.jsonl, spec-kit tasks.md, ` +
  'Task Master tasks.json, and Markdown checklists ("- [ ] item").';

/** A checklist can also stand inside a YAML prompt, so what comes before the first checkbox decides. */
function isMarkdown(text: string): boolean {
  const checkbox = text.search(CHECKBOX);
  if (checkbox < 0) return false;
  const before = text.slice(0, checkbox);
  const frontMatter = /^---[ \t]*\r?\n[^]*?\n---/.exec(before)?.[0] ?? '';
  const firstLine = /^[ \t]*(?!#|---|%)(\S.*)/m.exec(before.slice(frontMatter.length))?.[1] ?? '';
  return !(
    /^["']?[\w$-]+["']?:(\s|$)/.test(firstLine) && YAML_TASK_FIELD.test(before.slice(frontMatter.length))
  );
}

function jsonSource(text: string, options: SourceOptions): Source {
  const isLines =
    !text.trimStart().startsWith('[') && JSON_LINES.test(text) && !/^\s*\{\s*"tasks"|^\s*\{\s*\n/.test(text);
  const roots = isLines ? parseJsonLines(text) : [parseJson(text) ?? []].flat();
  const [root] = roots;
  const records: Tree[] = Array.isArray(root?.value) ? itemsOf(root) : roots;
  if (records.some(looksLikeBeads)) return beadsSource(records, options);
  if (isLines) refuse(UNRECOGNISED);
  return root && looksLikeTaskMaster(root) ? taskMasterSource(root, options) : musterSource(root);
}

/** Parses a file and tells its format from its content. The name only settles which error a non-plan gets. */
export function recognise(fileText: string, options: SourceOptions): Source {
  const text = parsableText(fileText);
  const isYamlByName = /\.ya?ml$/i.test(options.fileName);
  if (JSON_START.test(text.trimStart())) {
    try {
      return jsonSource(text, options);
    } catch (error) {
      // YAML in flow style can begin like JSON and go on unlike it.
      if (!isYamlByName) throw error;
    }
  } else if (isMarkdown(text)) {
    const lines = parseMarkdown(text.replaceAll('\u00A0', ' '));
    return (looksLikeSpecKit(lines) ? specKitSource : checklistSource)(lines, options);
  }
  if (!isYamlByName && !/\btasks["']?\s*:/.test(text) && !/^[ \t]*(- +)?id:/m.test(text))
    refuse(UNRECOGNISED);
  return musterSource(parseYaml(text));
}
