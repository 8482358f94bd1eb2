import fc from 'fast-check';
import { CHECKLIST } from '../fixtures/files';
import { dependenciesOf, read, upstreamOf } from '../fixtures/reading';

it('runs from top to bottom, with a parent after its children', () => {
  const { plan } = read(CHECKLIST);
  expect(dependenciesOf(plan)).toEqual({
    'create-the-project': '',
    'add-the-cart': 'add-the-view',
    'add-the-model': 'create-the-project',
    'add-the-view': 'add-the-model',
    'ship-it': 'add-the-cart',
  });
  expect(plan.tasks[2]).toMatchObject({
    title: 'Add the model',
    parent: 'add-the-cart',
    prompt: expect.stringMatching(/Keep prices in cents[^]*Add the cart[^]*Use the existing style/),
  });
});

it('runs neighbouring [P] items side by side, up to the next heading', () => {
  const { plan } = read('- [ ] [P] a\n- [ ] [P] b\n## Later\n- [ ] [P] c');
  expect(dependenciesOf(plan)).toEqual({ a: '', b: '', c: 'a b' });
});

it('reads every kind of list and box', () => {
  const text =
    '* [X] a\n+ [] b\n\n1. [ x] c\n2) [ ]\td\n\n> - [ ] e\n\n\x1B[32m- [ ] f\x1B[0m\n\n<details>\n- [ ]\u00A0g\n</details>';
  expect(
    read(text)
      .plan.tasks.map(({ id, done }) => (done ? id.toUpperCase() : id))
      .join(''),
  ).toBe('AbCdefg');
});

it('takes no task from code, comments, links or cancelled items', () => {
  const text =
    '```\n- [ ] code\n```\n<!--\n- [ ] comment\n-->\n- [x](link)\n- [-] cancelled\n- [ ] ~~struck~~\n- [ ] real';
  const { plan, warnings } = read(text);
  expect(plan.tasks.map(({ id }) => id)).toEqual(['real']);
  expect(warnings).toEqual([
    expect.stringContaining('line 2, line 5'),
    'Left out cancelled items: line 8, line 9.',
  ]);
});

it('gives items with the same words different keys', () => {
  const { plan } = read('## A\n- [ ] Test\n- [ ] Test\n## B\n- [ ] Test');
  expect(new Set(plan.tasks.map(({ id }) => id)).size).toBe(3);
});

it('keeps open items in order, whichever others are ticked and however they nest', () => {
  const items = fc.array(fc.record({ depth: fc.nat(2), done: fc.boolean() }), {
    minLength: 1,
    maxLength: 10,
  });
  const property = fc.property(items, (list) => {
    let depth = -1;
    const lines = list.map((item, n) => {
      depth = Math.min(depth + 1, item.depth);
      return `${'  '.repeat(depth)}- [${item.done ? 'x' : ' '}] i${n}`;
    });
    const { plan } = read(lines.join('\n'));
    const leaves = plan.tasks.filter(
      ({ id, done }) => !done && !plan.tasks.some(({ parent }) => parent === id),
    );
    leaves.slice(1).forEach(({ id }, n) => expect(upstreamOf(plan, id)).toContain(leaves[n]!.id));
  });
  fc.assert(property, { seed: 1 });
});

it('warns of a checkbox that is no list item, and of an order that it does not follow', () => {
  const { plan, warnings } = read(
    '- [ ] a (depends on b)\n- [] b\n-[ ] c\n\n[x] d\n\n[x](https://example.com)',
  );
  expect(plan.tasks).toHaveLength(2);
  expect(warnings).toContainEqual(expect.stringMatching(/do not begin a list item.*: line 3, line 5\.$/));
  expect(warnings).toContainEqual(expect.stringMatching(/says it waits for: line 1\.$/));
});
