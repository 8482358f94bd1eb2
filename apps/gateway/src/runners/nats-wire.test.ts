import { SUBJECTS } from '@muster/contracts';
import fc from 'fast-check';
import { CommandReader } from './nats-wire';
import { mayPublish, maySubscribe } from './runner-subjects';

test('commands read the same wherever the stream is cut, and a payload is never taken for one', () => {
  const payloads = fc.array(fc.oneof(fc.string(), fc.constant('\r\nSUB > 1\r\n')), { maxLength: 5 });
  const property = fc.property(payloads, fc.integer({ min: 1, max: 60 }), (texts, size) => {
    const stream = Buffer.from(texts.map((text) => `PUB a b ${text.length}\r\n${text}\r\nping\r\n`).join(''));
    const reader = new CommandReader(100);
    const commands = [];
    for (let at = 0; at < stream.length; at += size)
      commands.push(...reader.read(stream.subarray(at, at + size)));
    expect(commands).toEqual(
      texts.flatMap((text) => [
        { op: 'PUB', subject: 'a', reply: 'b', payload: Buffer.from(text) },
        { op: 'PING' },
      ]),
    );
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['HPUB a b 12 12\r\n', 'Unknown Protocol Operation'],
  ['SUB a queue 1\r\n', 'Unknown Protocol Operation'],
  ['PUB a 101\r\n', 'Maximum Payload Violation'],
  ['PUB a -1\r\n', 'Parser Error'],
  ['PUB a 1\r\nabc\r\n', 'Parser Error'],
  ['x'.repeat(5000), 'Maximum Control Line Exceeded'],
])('bad input %# ends the connection', (text, message) => {
  expect(() => new CommandReader(100).read(Buffer.from(text))).toThrow(message);
});

test('a runner has only its own subjects', () => {
  const inbox = `${SUBJECTS.runnerInbox('me')}.x`;
  const heartbeat = SUBJECTS.runnerRequest('heartbeat');
  const own = [SUBJECTS.orders('me'), `${inbox}.*`, SUBJECTS.chunks('me.1')];
  const foreign = [
    '>',
    SUBJECTS.orders('*'),
    SUBJECTS.runnerInbox('>'),
    `${SUBJECTS.runnerInbox('me2')}.x`,
    SUBJECTS.chunks('*'),
    SUBJECTS.chunks('you.1'),
    heartbeat,
    `${inbox}\nx`,
  ];
  expect([...own, ...foreign].filter((subject) => maySubscribe('me', subject))).toEqual(own);

  expect(mayPublish('me', heartbeat, inbox)).toBe(true);
  // The service would send its answer there, with its own rights.
  expect(mayPublish('me', heartbeat, SUBJECTS.orders('you'))).toBe(false);
  for (const subject of [SUBJECTS.orders('me'), SUBJECTS.request('coordinator', 'createRun'), '$JS.API.INFO'])
    expect(mayPublish('me', subject, inbox)).toBe(false);
});
