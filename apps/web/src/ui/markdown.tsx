import markdownIt, { type Token } from 'markdown-it';
import { createElement, Fragment, type ReactNode, useMemo } from 'react';
import { CodeBlock } from './code';
import { Marked } from './marked';

const parser = markdownIt({ html: false, linkify: true, breaks: true });
// Otherwise a file such as "setup.py" is taken for a host.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

/** Emphasis nests without limit in the parser. */
const MAX_DEPTH = 40;
const FLOW = 'space-y-2';
/** The only elements that a text can bring about, besides links, code and headings. */
const STYLES: Partial<Record<string, string>> = {
  p: '',
  em: '',
  s: '',
  strong: 'font-semibold',
  ul: 'list-disc space-y-1 pl-5',
  ol: 'list-decimal space-y-1 pl-6',
  li: 'marker:text-muted',
  blockquote: `${FLOW} border-l-2 border-line-strong pl-3 text-muted`,
  table: 'wrap-normal',
  thead: 'bg-sunken',
  tbody: '',
  tr: '',
  th: 'border px-2.5 py-1 text-left font-medium',
  td: 'border px-2.5 py-1',
};

function link(address: unknown, children: ReactNode): ReactNode {
  if (typeof address !== 'string' || !/^https?:\/\//i.test(address)) return children;
  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer" className="link">
      {children}
    </a>
  );
}

function branch(token: Token, children: ReactNode): ReactNode {
  const { tag, hidden } = token;
  if (tag === 'a') return link(token.attrGet('href'), children);
  if (/^h\d$/.test(tag))
    return (
      <h3 className={tag <= 'h2' ? 'text-[0.9375rem] font-semibold not-first:pt-1' : 'font-semibold'}>
        {children}
      </h3>
    );
  if (hidden || STYLES[tag] === undefined) return children;
  const element = createElement(
    tag,
    { className: STYLES[tag] || undefined, start: token.attrGet('start') ?? undefined },
    children,
  );
  return tag === 'table' ? (
    <div tabIndex={0} className="overflow-x-auto">
      {element}
    </div>
  ) : (
    element
  );
}

function leaf(token: Token): ReactNode {
  switch (token.type) {
    case 'inline':
      return render(token.children ?? []);
    case 'fence':
    case 'code_block':
      return (
        <CodeBlock>
          <Marked text={token.content} />
        </CodeBlock>
      );
    case 'code_inline':
      return (
        <code className="rounded bg-hover px-1 py-0.5 text-xs">
          <Marked text={token.content} />
        </code>
      );
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'image':
      // Loading it would tell its host whatever the agent put in the address.
      return link(token.attrGet('src'), `Image: ${token.content || 'untitled'}`);
    default:
      return <Marked text={token.content} />;
  }
}

function render(tokens: Token[]): ReactNode {
  const outer: { opener: Token; siblings: ReactNode[] }[] = [];
  let nodes: ReactNode[] = [];
  const add = (node: ReactNode): unknown => nodes.push(<Fragment key={nodes.length}>{node}</Fragment>);
  for (const token of tokens) {
    if (token.nesting === 0) add(leaf(token));
    else if (token.nesting === 1) {
      outer.push({ opener: token, siblings: nodes });
      if (outer.length <= MAX_DEPTH) nodes = [];
    } else {
      const parent = outer.pop();
      if (!parent || parent.siblings === nodes) continue;
      const children = nodes;
      nodes = parent.siblings;
      add(branch(parent.opener, children));
    }
  }
  return nodes;
}

/** Never HTML: tags show as text, links are http(s) only, and images are not loaded. */
export function Markdown({ text }: { text: string }): ReactNode {
  const content = useMemo(() => render(parser.parse(text, {})), [text]);
  return <div className={`${FLOW} min-w-0 leading-[1.375rem] wrap-anywhere`}>{content}</div>;
}
