/** Where a runner says what it does. A pino logger fits. */
export interface RunnerLog {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
}

export const SILENT_LOG: RunnerLog = { info: () => undefined, warn: () => undefined };
