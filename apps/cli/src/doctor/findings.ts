import { type Colors, oneLine } from '../support/output';

export interface Finding {
  /** `fix`: work will fail. `note`: some work cannot be done here, or something could not be checked. */
  verdict: 'ok' | 'note' | 'fix';
  subject: string;
  detail: string;
}

export function describeFinding(
  { verdict, subject, detail }: Finding,
  { green, dim, yellow }: Colors,
): string {
  const paint = { ok: green, note: dim, fix: yellow }[verdict];
  return `  ${paint(verdict.padEnd(4))} ${oneLine(subject)}: ${oneLine(detail)}`;
}
