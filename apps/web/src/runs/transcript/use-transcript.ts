import { LIMITS, type Run } from '@muster/contracts';
import { useEffect, useState, useSyncExternalStore } from 'react';
import { client } from '../../api/session';
import { useStore } from '../../api/store';
import { type Reading, TranscriptReader } from './reader';

const WAIT_SECONDS = 20;

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

/** A browser has six connections to a host, so a hidden tab lets go of its own, and catches up when it is shown. */
export function useTranscript({ projectId, id: runId }: Run): [Reading, TranscriptReader] {
  const [reader] = useState(
    () =>
      new TranscriptReader((cursor, mayWait, signal) =>
        client.getTranscript(
          { projectId, runId, cursor, limit: LIMITS.pageSize, wait: mayWait ? WAIT_SECONDS : 0 },
          { signal },
        ),
      ),
  );
  const reading = useStore(reader.reading);
  const isHidden = useSyncExternalStore(onVisibilityChange, () => document.hidden);
  const rests = isHidden || reading.state === 'full';
  useEffect(() => {
    if (rests) return;
    const ending = new AbortController();
    void reader.follow(ending.signal);
    return () => ending.abort();
  }, [reader, rests]);
  return [reading, reader];
}
