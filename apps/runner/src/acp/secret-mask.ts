const MASK = '[secret]';

/** Hides known secrets in text, also when the text comes in pieces. */
export class SecretMask {
  private readonly secrets: string[];

  constructor(secrets: readonly string[]) {
    // Longest first, so that a secret that holds another is hidden whole.
    this.secrets = [...secrets].sort((a, b) => b.length - a.length);
  }

  hide(text: string): string {
    return this.secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  }

  /** Splits an unfinished text into what can be shown now, and an end that may yet become a secret. */
  hideSoFar(text: string): { shown: string; held: string } {
    const hidden = this.hide(text);
    for (let at = Math.max(0, hidden.length - (this.secrets[0]?.length ?? 0)); at < hidden.length; at++) {
      const end = hidden.slice(at);
      if (this.secrets.some((secret) => secret.startsWith(end)))
        return { shown: hidden.slice(0, at), held: end };
    }
    return { shown: hidden, held: '' };
  }
}
