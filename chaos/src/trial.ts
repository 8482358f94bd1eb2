import { createClient } from '@muster/client';
import { logsFolder } from '@muster/local-stack';
import { startModelServer } from '@muster/testing';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emptyHistory, type Evidence } from './check/evidence';
import { readFinalState } from './check/final-state';
import type { Stage } from './faults/play-round';
import type { Layout } from './rig/layout';
import { Rig } from './rig/rig';
import { PATIENCE_MS, until } from './until';
import { modelScript } from './work/agents';
import { Ledger } from './work/ledger';
import { Prober } from './work/prober';
import { Workload } from './work/workload';

interface TrialOptions {
  layout: Layout;
  extraRestMs?: number;
  /** A folder for the logs and the evidence. */
  saveTo?: string;
}

/** Starts a stack, keeps it at work for as long as `act` takes, gathers the evidence and removes the stack. */
export async function trial(
  { layout, extraRestMs, saveTo }: TrialOptions,
  act: (stage: Stage) => Promise<void>,
): Promise<Evidence> {
  const history = emptyHistory();
  const rig = new Rig(layout, (member, cause) => history.deaths.push({ member, cause, at: Date.now() }));
  const ledger = new Ledger(join(rig.sandbox.root, 'ledger'));
  const model = await startModelServer(modelScript(ledger));
  let stage: Stage | undefined;
  let state: Evidence['state'] | undefined;
  try {
    await rig.start(model.port);
    const workload = new Workload(rig, history, ledger);
    const prober = new Prober(rig.connection, history, workload);
    stage = { rig, history, workload, prober };
    if (!(await until(() => prober.isReady())))
      throw new Error(
        `The stack did not start. ${history.deaths[0]?.cause ?? 'Add --save to keep its logs.'}`,
      );
    await workload.start(extraRestMs);
    void prober.askForever();
    await until(() => ledger.read().some(({ what }) => what === 'start'));

    await act(stage);

    await workload.windDown();
    prober.stop();
    workload.stop();
    const client = createClient(rig.connection, { retryForMs: PATIENCE_MS / 2 });
    state = await readFinalState(rig, client, workload.repository, history.events.length);
    return { history, ledger: ledger.read(), state };
  } finally {
    stage?.prober.stop();
    stage?.workload.stop();
    if (saveTo) {
      cpSync(logsFolder(rig.sandbox.root), saveTo, { recursive: true });
      writeFileSync(join(saveTo, 'evidence.json'), JSON.stringify({ history, ledger: ledger.read(), state }));
    }
    await model.close();
    await rig.remove();
  }
}
