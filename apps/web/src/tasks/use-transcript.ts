import { isRunFinished, type Run, type TranscriptEntry } from '@muster/contracts';
import { skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { client } from '../api/session';

const RUNNING_REFRESH_MS = 2000;

/** Folds a run's transcript into the one text that `name` stands for. */
export function useTranscriptText(
  name: string,
  run: Run | undefined,
  add: (text: string, entry: TranscriptEntry, previous: TranscriptEntry | undefined) => string,
): UseQueryResult<string> {
  const isOver = !run || isRunFinished(run.status);
  return useQuery({
    queryKey: [name, { runId: run?.id, isOver }],
    staleTime: isOver ? 'static' : 0,
    refetchInterval: isOver ? false : RUNNING_REFRESH_MS,
    queryFn: run
      ? async ({ signal }) => {
          let text = '';
          let previous: TranscriptEntry | undefined;
          // Following a finished run also waits for its last entries to be stored.
          for await (const entry of client.transcript(
            { projectId: run.projectId, runId: run.id, follow: isOver },
            { signal },
          )) {
            text = add(text, entry, previous);
            previous = entry;
          }
          return text;
        }
      : skipToken,
  });
}
