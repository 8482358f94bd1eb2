import { setTimeout as sleep } from 'node:timers/promises';
import { describeReport, reportOn } from '../report';
import type { Member } from '../rig/member';
import { descendantsOf, descriptorsOf, statusNumber } from '../rig/processes';
import { trial } from '../trial';
import { type Sample, type Trend, trendOf } from './trend';

const SAMPLE_MS = 5000;
const REST_MS = 6000;

export interface SoakOptions {
  minutes: number;
  save?: string;
  json?: boolean;
}

/** Memory is what is resident and the process's own: mapped files and shared buffers fill up by design. */
function sampleOf({ name, pids }: Member): Sample {
  const family = name === 'postgres' ? [...pids, ...descendantsOf(pids)] : pids;
  return {
    megabytes: Math.round(family.reduce((sum, pid) => sum + statusNumber(pid, 'RssAnon'), 0) / 1024),
    sockets: family.flatMap(descriptorsOf).filter((target) => target.startsWith('socket:')).length,
    descriptors: pids.flatMap(descriptorsOf).length,
  };
}

function describeTrend(name: string, { quarters, grew }: Trend): string {
  const series = (field: keyof Sample): string =>
    `${field} ${quarters.map((sample) => sample[field]).join(' ')}`;
  const verdict = grew.length > 0 ? `GREW: ${grew.join(', ')}` : 'flat';
  return `${name.padEnd(12)} ${series('megabytes')}; ${series('sockets')}; ${series('descriptors')}; ${verdict}`;
}

/** Steady work and no faults. Gives whether nothing grew and the checker found nothing. */
export async function soak({ minutes, save, json }: SoakOptions): Promise<boolean> {
  const samples = new Map<string, Sample[]>();
  console.error(`Soaking for ${minutes} min`);
  const evidence = await trial({ layout: {}, extraRestMs: REST_MS, saveTo: save }, async ({ rig }) => {
    for (const end = performance.now() + minutes * 60_000; performance.now() < end; await sleep(SAMPLE_MS)) {
      for (const [name, member] of rig.members)
        samples.set(name, [...(samples.get(name) ?? []), sampleOf(member)]);
    }
  });

  const report = reportOn(evidence);
  const trends = [...samples].map(([name, series]) => [name, trendOf(series)] as const);
  const isClean = report.violations.length === 0 && trends.every(([, { grew }]) => grew.length === 0);
  const lines = [
    'Medians of each quarter:',
    ...trends.map((pair) => describeTrend(...pair)),
    ...describeReport(report),
  ];
  const { work, violations } = report;
  const summary = { minutes, isClean, processes: Object.fromEntries(trends), work, violations };
  console.log(json ? JSON.stringify(summary, null, 2) : lines.join('\n'));
  return isClean;
}
