import { LIMITS } from '@muster/contracts';
import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  type ParsedNode,
  Parser,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { quoted } from '../wording';
import { Refusal, refuse, type TextFault } from './refusal';
import { ALIAS_BOMB, duplicateKey, MAX_VALUES, type Tree } from './tree';

/** Enough for the most tasks and links that a plan may have. */
const MAX_TOKENS = 1_500_000;
const TOO_MANY_TOKENS = 'The file has more YAML than a plan may hold. Split it into several plans.';
const QUOTE_ADVICE = ' If the value holds ": ", put all of it in single quotes. Else check the indentation.';
const NULL = /^(~|null|Null|NULL|)$/;

const lineStart = (text: string, offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;

/** The parser's tokens, cut short as soon as the text is known to be too deep or too long. */
function* boundedTokens(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      // After an error outside any value, each further token would be one more error.
      if (token.type === 'error') return;
    }
    if (++count > MAX_TOKENS) refuse(TOO_MANY_TOKENS, parser.offset);
    // Besides the collections, the stack holds the document and a scalar.
    if (parser.stack.length > LIMITS.nesting + 2) {
      // One badly indented line nests all that follows, so an error on an earlier line has to come first.
      const offset = lineStart(text, parser.offset - 1);
      yield* parser.end();
      yield { type: 'error', offset, source: '', message: `Nested more than ${LIMITS.nesting} levels deep` };
      return;
    }
    const top = parser.stack.at(-1);
    // A trailing comment or comma counts as one more item.
    if (top && 'items' in top && top.items.length > LIMITS.planTasks + 1) {
      refuse(
        `This list is too long: a plan has at most ${LIMITS.planTasks} tasks. Split it into several plans.`,
        top.offset,
      );
    }
  }
  yield* parser.end();
}

/** Finds aliases and duplicate keys in one pass. The library's own search for each is quadratic. */
class TreeBuilder {
  readonly faults: TextFault[] = [];
  private readonly anchors = new Map<string, Tree>();
  private mergedFields = 0;

  build(node: ParsedNode): Tree {
    const [start, end] = node.range;
    const tree = { value: this.valueOf(node), start, end };
    if (node.anchor) this.anchors.set(node.anchor, tree);
    // `verify: ! grep x` would otherwise lose its "!" and check the opposite.
    if (node.tag?.startsWith('!')) {
      this.faults.push({
        message: 'YAML reads a leading "!" as a tag. Put the value in quotes.',
        offset: start,
      });
    }
    return tree;
  }

  private valueOf(node: ParsedNode): Tree['value'] {
    if (isScalar(node))
      return node.type === 'PLAIN' && !node.tag && NULL.test(node.source) ? null : node.source;
    if (isMap(node)) return this.fieldsOf(node);
    if (!isAlias(node)) return node.items.map((item) => this.build(item));
    const anchor = this.anchors.get(node.source);
    if (anchor) return anchor.value;
    const message = `Unknown alias ${quoted(`*${node.source}`)}. Define its anchor above it, or put the value in quotes.`;
    this.faults.push({ message, offset: node.range[0] });
    return new Map();
  }

  private fieldsOf(node: YAMLMap.Parsed): Map<string, Tree> {
    const fields = new Map<string, Tree>();
    const bases: Tree[] = [];
    for (const pair of node.items) {
      const key = this.build(pair.key);
      const field: Tree = pair.value ? this.build(pair.value) : { value: null, start: key.end, end: key.end };
      field.keyStart = key.start;
      if (typeof key.value !== 'string') {
        const message = 'A key must be text. Put a value that begins with "{" or "[" in quotes.';
        this.faults.push({ message, offset: key.start });
      } else if (key.value === '<<') bases.push(field);
      else if (fields.has(key.value)) this.faults.push(duplicateKey(key.value, key.start));
      else fields.set(key.value, field);
    }
    for (const base of bases.flatMap((tree) => (Array.isArray(tree.value) ? tree.value : tree))) {
      this.merge(base, fields);
    }
    return fields;
  }

  private merge({ value, start }: Tree, fields: Map<string, Tree>): void {
    if (!(value instanceof Map)) refuse('"<<" takes a mapping, or a list of mappings.', start);
    this.mergedFields += value.size + 1;
    if (this.mergedFields > MAX_VALUES) refuse(ALIAS_BOMB, start);
    for (const [key, field] of value) if (!fields.has(key)) fields.set(key, field);
  }
}

/** Only the first error is told, because those after it mostly follow from it. */
function refuseSyntax(text: string, errors: readonly YAMLError[]): never {
  const { code, message, pos } = errors.reduce((first, error) =>
    error.pos[0] < first.pos[0] ? error : first,
  );
  const hasTab = /^ *\t/.test(text.slice(lineStart(text, pos[0])));
  const advice = hasTab
    ? ' Indent with spaces, not tabs.'
    : code === 'BLOCK_AS_IMPLICIT_KEY'
      ? QUOTE_ADVICE
      : '';
  return refuse(`Broken YAML: ${message}.${advice}`, pos[0]);
}

export function parseYaml(text: string): Tree | undefined {
  const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false });
  const builder = new TreeBuilder();
  let root: Tree | undefined;
  let documents = 0;
  for (const { errors, contents, range } of composer.compose(boundedTokens(text), true, text.length)) {
    if (errors.length > 0) refuseSyntax(text, errors);
    const tree = contents && builder.build(contents);
    const isEmpty = !tree || tree.value === null;
    // A stray "---" at either end makes an empty document, which is harmless.
    if (++documents > 3 || (root && !isEmpty)) {
      refuse('The file holds several YAML documents. Muster reads one: remove this "---".', range[0]);
    }
    if (!isEmpty) root = tree;
  }
  if (builder.faults.length > 0) throw new Refusal(builder.faults);
  return root;
}
