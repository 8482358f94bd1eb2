import { canIsolateNetwork } from '@muster/testing';
import fc from 'fast-check';
import pLimit from 'p-limit';
import { callsTo } from './calls';
import { furnish } from './furnish';
import { allRoutes } from './routes';
import { type Answer, startSealedStack } from './sealed-stack';
import { World } from './world';

const SEED = Number(process.env.FUZZ_SEED ?? 1);
/** In each round, every route gets one valid request and one spoilt one. */
const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 2);
const ROUNDS_IN_A_PROJECT = 2;
const AT_ONCE = 6;

/** MCP and A2A answer 200, and tell of an internal error in the body. */
const isFault = ({ status, text }: Answer) =>
  status === 0 || status >= 500 || /"code":-32603|log has the cause/.test(text.slice(0, 600));

(canIsolateNetwork() ? test : test.skip)(
  'no request gives a server error, hangs or leaves an event that cannot be applied',
  async () => {
    const stack = await startSealedStack();
    try {
      const world = new World();
      const routes = (await allRoutes(stack)).map((route) => ({ route, ...callsTo(route, world) }));
      const faults = new Map<string, string>();
      const neverAccepted = new Map(routes.map(({ route }) => [route.name, '']));
      let projectId = '';
      const statuses: Record<number, number> = {};
      // Seeds that are close together give first values that are alike.
      const seeds = fc.sample(fc.integer(), {
        seed: SEED,
        numRuns: ROUNDS * (2 * routes.length + 1),
        unbiased: true,
      });
      const draw = <T>(values: fc.Arbitrary<T>): T =>
        fc.sample(values, { seed: seeds.pop(), numRuns: 1, unbiased: true })[0];

      async function visit({ route, valid, spoilt }: (typeof routes)[number]): Promise<void> {
        for (const calls of [spoilt, valid]) {
          const call = draw(calls);
          const answer = await stack.send(call);
          statuses[answer.status] = (statuses[answer.status] ?? 0) + 1;
          if (isFault(answer)) {
            const asked = `${call.method} ${call.path.slice(0, 300)} ${String(call.body ?? '').slice(0, 500)}`;
            faults.set(route.name, `${asked} gave ${answer.status} ${answer.text.slice(0, 300)}`);
            if (process.env.FUZZ_ROUNDS) process.stderr.write(`${faults.get(route.name)}\n`);
          } else if (answer.status < 300) {
            neverAccepted.delete(route.name);
            if (answer.text.startsWith('{')) world.learn(route, JSON.parse(answer.text));
          } else if (calls === valid && neverAccepted.has(route.name)) {
            neverAccepted.set(route.name, /"detail":"?(.{0,100})/.exec(answer.text)?.[1] ?? '');
          }
        }
        // An archived project would refuse all that follows.
        if (route.name === 'updateProject')
          await stack.send({
            method: 'PATCH',
            path: `/api/projects/${projectId}`,
            body: '{"status":"active"}',
          });
      }

      for (let round = 0; round < ROUNDS; round++) {
        projectId = `p${Math.floor(round / ROUNDS_IN_A_PROJECT)}-fuzzed`;
        if (round % ROUNDS_IN_A_PROJECT === 0)
          for (const refusal of await furnish(stack, world, projectId)) faults.set(refusal, refusal);
        const order = draw(fc.shuffledSubarray(routes, { minLength: routes.length }));
        const limit = pLimit(AT_ONCE);
        await Promise.all(order.map((one) => limit(visit, one)));
      }

      if (process.env.FUZZ_ROUNDS) console.info({ routes: routes.length, statuses, neverAccepted });
      const parked = JSON.parse(
        (await stack.send({ method: 'GET', path: '/api/parked-messages' })).text,
      ).items;
      expect({ faults: [...faults.values()], parked, logged: stack.complaints().slice(0, 12) }).toEqual({
        faults: [],
        parked: [],
        logged: [],
      });
      expect(neverAccepted.size).toBeLessThan(routes.length / 2);
    } finally {
      await stack.stop();
    }
  },
  ROUNDS * 120_000,
);
