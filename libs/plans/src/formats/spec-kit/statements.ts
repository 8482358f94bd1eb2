/** A stated order: what `waiter` names waits for what `target` names. */
export interface Statement {
  waiter: string;
  target: string;
  /** Said with "may", "optional" or the like, or said not to hold. */
  isHedged: boolean;
}

const WAITS = String.raw`depend(?:s|ent|ing)?\s+(?:up)?on|(?:depends|dependenc(?:y|ies)|deps|prerequisites?)\s*:|needs?|requires?|after|blocked\s+by|waits?\s+(?:for|on)`;
const BLOCKS = String.raw`(?:un)?blocks?|before|precedes?|(?:required|needed)\s+(?:by|for)|prerequisites?\s+(?:for|of|to)`;
const VERB = new RegExp(String.raw`\b(?:(${WAITS})|${BLOCKS})(?![a-z])|→|-+>`, 'gi');
const REMARK = new RegExp(String.raw`\((?!(?:${WAITS}|${BLOCKS})(?![a-z]))([^()]*)\)`, 'gi');
const ONLY_NAMES =
  /^(?:T-?\d[\d.]*[a-z]?(?![a-z\d.])|US-?\d+(?!\d)|phases?|and|through|to|\d+(?!\d)|[\s,&+.–—-])+$/i;
const HEDGE = /\b(?:no|not|never|none|nothing|may|might|optional(?:ly)?|ideally)\b|n['’]t\b/i;
const ALTERNATIVE = /^(?:or|recommended|suggested)\b/i;
const LINE_LENGTH = 5000;

/** Without list markers, emphasis, and remarks in brackets: "T019 (same file as T002)" names only T019. */
function plainText(line: string): string {
  return line
    .slice(0, LINE_LENGTH)
    .replace(/^[\s>]*(?:[-*+]|\d+[.)])\s+/, '')
    .replace(/[*`]/g, '')
    .replace(REMARK, (_, inner: string) => (ONLY_NAMES.test(inner) ? ` ${inner} ` : ' '))
    .trim();
}

/** Splits the words between two verbs into the object of the first and the subject of the second. */
function splitBetween(words: string): [object: string, subject: string | undefined] {
  if (/(?:\b(?:and|but)|[,(])\s*$/i.test(words)) return [words, undefined];
  const comma = words.lastIndexOf(',');
  return comma < 0 ? [words, words] : [words.slice(0, comma), words.slice(comma + 1)];
}

/**
 * The orders that a line states, such as "T001 blocks T002" or "User Story 2: depends on US1". A clause that
 * names nothing before its verb is about the line's subject, or else about `self`.
 */
export function statementsIn(
  line: string,
  namesSomething: (words: string) => boolean,
  self = '',
): Statement[] {
  const text = plainText(line);
  const statements: Statement[] = [];
  let subject = self;
  // A dash with a number on both sides is a range, not the end of a clause.
  for (const clause of text.split(/;|\.\s|(?<!\d)\s[-–—]\s|\s[-–—]\s(?!T-?\d|\d)/)) {
    const verbs = [...clause.matchAll(VERB)];
    let before = clause.slice(0, verbs[0]?.index);
    if (!subject && namesSomething(before)) subject = before;
    let left = namesSomething(before) ? before : subject;
    verbs.forEach((verb, index) => {
      const next = verbs[index + 1];
      const words = clause.slice(verb.index + verb[0].length, next?.index);
      const isArrow = !/^\w/.test(verb[0]);
      const [right, nextLeft] = !next ? [words] : isArrow ? [words, words] : splitBetween(words);
      const isHedged = ALTERNATIVE.test(text) || HEDGE.test(before) || /^\s*(no|none|nothing)\b/i.test(right);
      statements.push(
        verb[1] ? { waiter: left, target: right, isHedged } : { waiter: right, target: left, isHedged },
      );
      if (nextLeft && namesSomething(nextLeft)) left = nextLeft;
      before = words;
    });
  }
  return statements;
}
