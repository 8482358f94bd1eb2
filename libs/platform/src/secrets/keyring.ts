import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const KEY_RULE =
  'Each key must have at least 32 letters, digits or signs of base64. Make one with "openssl rand -hex 32".';

/** Keys that are parted by commas or white space. Undefined if there is none, or if one is weak. */
export function parseKeys(text: string): string[] | undefined {
  const keys = text.split(/[\s,]+/).filter(Boolean);
  return keys.length > 0 && keys.every((key) => /^[\w+/=-]{32,}$/.test(key)) ? keys : undefined;
}

export interface Sealed {
  keyId: string;
  /** The nonce, the tag and the ciphertext. */
  sealed: Buffer;
}

/** What a secret is bound to: it does not open in another row, or once its host has been edited. */
interface Owner {
  id: string;
  type: string;
  host?: string;
}

function derive(key: string, purpose: string, bytes = 32): Buffer {
  return Buffer.from(hkdfSync('sha256', key, '', `muster credentials: ${purpose}`, bytes));
}

const idOf = (key: string): string => derive(key, 'key id', 8).toString('hex');
const bindingOf = ({ id, type, host }: Owner): Buffer => Buffer.from(JSON.stringify([id, type, host]));

/** AES-256-GCM under the first key. The others only open what they once sealed. */
export class Keyring {
  readonly keyId: string;
  private readonly current: string;

  constructor(private readonly keys: readonly string[]) {
    this.current = keys[0] as string;
    this.keyId = idOf(this.current);
  }

  seal(owner: Owner, secret: string): Sealed {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', derive(this.current, 'encryption'), nonce);
    cipher.setAAD(bindingOf(owner));
    const ciphertext = Buffer.concat([cipher.update(secret, 'utf8'), cipher.final()]);
    return { keyId: this.keyId, sealed: Buffer.concat([nonce, cipher.getAuthTag(), ciphertext]) };
  }

  open(stored: Owner & Sealed): { secret: string } | { fault: 'key missing' | 'altered' } {
    const { keyId, sealed } = stored;
    const key = this.keys.find((each) => idOf(each) === keyId);
    if (key === undefined) return { fault: 'key missing' };
    try {
      const nonce = sealed.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv('aes-256-gcm', derive(key, 'encryption'), nonce, {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(bindingOf(stored));
      decipher.setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      const parts = [decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()];
      return { secret: Buffer.concat(parts).toString('utf8') };
    } catch {
      return { fault: 'altered' };
    }
  }

  /** Tells two secrets apart. Unlike a plain hash, it lets nobody who lacks the key test a guess. */
  fingerprint(secret: string): string {
    return createHmac('sha256', derive(this.current, 'fingerprint')).update(secret).digest('hex');
  }
}
