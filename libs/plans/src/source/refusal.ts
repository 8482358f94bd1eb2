/** A fault at a place in the file's text. */
export interface TextFault {
  message: string;
  offset?: number | undefined;
}

/** Thrown by a reader that cannot go on. The public functions turn it into faults with lines. */
export class Refusal extends Error {
  constructor(readonly faults: readonly TextFault[]) {
    super(faults[0]?.message);
  }
}

export function refuse(message: string, offset?: number): never {
  throw new Refusal([{ message, offset }]);
}
