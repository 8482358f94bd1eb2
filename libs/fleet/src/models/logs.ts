import {
  type EntryType,
  FLEET_LIMITS,
  groupBy,
  headOf,
  type LogEntry,
  type LogLevel,
  type LogPage,
  type LogQuery,
  type Run,
  type TranscriptEntry,
} from '@muster/contracts';

type Piece = Pick<TranscriptEntry, 'type' | 'text' | 'tool' | 'at'>;

const LEVEL_OF: Partial<Record<EntryType, LogLevel>> = { stderr: 'warning', thought: 'debug', diff: 'debug' };
const isOutput = (type: EntryType): boolean => type === 'stdout' || type === 'stderr';

/** Streams come in arbitrary pieces. Output is made into lines, and a message is made whole. */
function regroup(pieces: Piece[]): Piece[] {
  const whole: Piece[] = [];
  for (const piece of pieces) {
    const last = whole.at(-1);
    const goesOn = last?.type === piece.type && piece.type !== 'note' && last.tool?.id === piece.tool?.id;
    if (goesOn && !(isOutput(last.type) && last.text.endsWith('\n'))) last.text += piece.text;
    else whole.push({ ...piece });
  }
  return whole.flatMap((piece) =>
    isOutput(piece.type) ? piece.text.split(/\r?\n/).map((text) => ({ ...piece, text })) : piece,
  );
}

function logOfRun(agentId: string | null, run: Run, pieces: Piece[]): LogEntry[] {
  const entry = (timestamp: string, level: LogLevel, message: string, type: string): LogEntry => ({
    timestamp,
    level,
    message,
    agent_id: agentId,
    task_id: run.taskId ?? run.id,
    metadata: { type, run_id: run.id },
  });
  const said = regroup(pieces)
    .filter(({ type, text, tool }) => type !== 'usage' && (tool || text.trim()))
    .map(({ at, type, text, tool }) => {
      const level = tool?.status === 'failed' ? 'error' : (LEVEL_OF[type] ?? 'info');
      return entry(at, level, tool ? `${tool.name}: ${text}` : text, type);
    });
  if (!run.failure || !run.finishedAt) return said;
  const level = run.failure.reason === 'runner_lost' ? 'critical' : 'error';
  return [...said, entry(run.finishedAt, level, run.failure.message, 'failure')];
}

/** The runs' transcripts and failures as one log, oldest first. */
export function logOfRuns(
  agentId: string | null,
  runs: Run[],
  pieces: (Piece & { runId: string })[],
): LogEntry[] {
  const byRun = groupBy(pieces, ({ runId }) => runId);
  return runs
    .flatMap((run) => logOfRun(agentId, run, byRun.get(run.id) ?? []))
    .sort((one, other) => Number(one.timestamp > other.timestamp) - Number(one.timestamp < other.timestamp));
}

/** The latest entries that match, as many as the limit and the room for text allow. */
export function pageOfLog(log: LogEntry[], { level, since, limit }: LogQuery): LogPage {
  const from = since === undefined ? -Infinity : Date.parse(since);
  const matching = log.filter(
    (entry) => (level === 'all' || entry.level === level) && Date.parse(entry.timestamp) >= from,
  );
  const logs: LogEntry[] = [];
  let room: number = FLEET_LIMITS.logText;
  for (const entry of matching.slice(-limit).reverse()) {
    const message = headOf(entry.message, FLEET_LIMITS.logMessage);
    room -= message.length;
    if (room < 0) break;
    logs.push({ ...entry, message });
  }
  return { logs: logs.reverse(), total_count: matching.length };
}
