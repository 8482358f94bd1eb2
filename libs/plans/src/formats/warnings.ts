import { listed, oneLine } from '../wording';

/** Gathers warnings into one line for each kind, however many items they concern. */
export class Warnings {
  private readonly subjects = new Map<string, Set<string>>();

  add(kind: string, subject: string): void {
    this.subjects.set(kind, (this.subjects.get(kind) ?? new Set<string>()).add(oneLine(subject, 80)));
  }

  lines(): string[] {
    return [...this.subjects].map(([kind, subjects]) => `${kind}: ${listed([...subjects])}.`);
  }
}
