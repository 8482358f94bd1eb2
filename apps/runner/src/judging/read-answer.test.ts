import { questionFor, reviewSchema } from '@muster/contracts';
import { readAnswer } from './read-answer';

const answer = { reason: 'It has a {brace} and "quotes".', verdict: 'accept' };
const read = (message: string) => readAnswer(questionFor(reviewSchema), message);

test.each([
  ['alone', JSON.stringify(answer)],
  ['in a fence, with CRLF', `Here:\r\n\`\`\`json\r\n${JSON.stringify(answer, null, 2)}\r\n\`\`\`\r\nThanks.`],
  ['after prose with braces', `The code has if (x) { y }. So: ${JSON.stringify(answer)}`],
  ['after a draft of it', `{"reason": "Hm.", "verdict": "reject"}\nNo, rather:\n${JSON.stringify(answer)}`],
])('an answer is read %s', (_name, message) => {
  expect(read(message)).toEqual({ answer });
});

test.each([
  ['Looks good to me.', /no JSON object/],
  ['{"reason": "x", "verdict": accept}', /not valid JSON/],
  ['{"reason": "x", "verdict": "fine"}', /^verdict: .*accept/],
  ['{"verdict": "accept"}', /^reason: /],
  [`{"reason": "${'x'.repeat(300_000)}"}`, /longer than/],
])('fault %# is named', (message, fault) => {
  expect(read(message)).toEqual({ faults: [expect.stringMatching(fault)] });
});

test('what PostgreSQL cannot store is taken out', () => {
  expect(JSON.stringify(read('{"reason": "a\\u0000b", "verdict": "accept"}'))).not.toContain('u0000');
});
