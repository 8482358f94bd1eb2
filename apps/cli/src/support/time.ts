/** Such as `0.4s`, `12s`, `3m 20s`, `2h 5m` or `4d`. */
export function duration(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 9.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  if (whole < 86_400) return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
  return `${Math.floor(whole / 86_400)}d`;
}

/** From `start` to `end`, or to now. Empty for what has not started. */
export function elapsed(start: string | null, end: string | null = null): string {
  return start ? duration((end ? Date.parse(end) : Date.now()) - Date.parse(start)) : '';
}
