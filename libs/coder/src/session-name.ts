/** Coder allows 32 characters, and a UUID takes 25 in base 36. */
const NAME = /^muster-([0-9a-z]{25})$/;

/** The name of the Coder task that carries out a session's runs. Whoever holds the lease finds the task by it. */
export function nameForSession(sessionId: string): string {
  const number = BigInt(`0x${sessionId.replaceAll('-', '')}`);
  return `muster-${number.toString(36).padStart(25, '0')}`;
}

/** Undefined for a task that Muster did not name. */
export function sessionOfName(name: string): string | undefined {
  const digits = NAME.exec(name)?.[1];
  if (!digits) return undefined;
  const number = [...digits].reduce((sum, digit) => sum * 36n + BigInt(parseInt(digit, 36)), 0n);
  return /^(.{8})(.{4})(.{4})(.{4})(.{12})$/.exec(number.toString(16).padStart(32, '0'))?.slice(1).join('-');
}
