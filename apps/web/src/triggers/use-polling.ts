import { useEffect } from 'react';

const POLL_MS = 2500;

/** For a log that someone watches, and whose entries no event announces. */
export function usePolling({ refetch }: { refetch: (options: { cancelRefetch: boolean }) => unknown }): void {
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refetch({ cancelRefetch: false }), POLL_MS);
    return () => clearInterval(timer);
  }, [refetch]);
}
