import { type SignatureScheme } from '@muster/contracts';
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { Webhook as Verifier, WebhookVerificationError } from 'standardwebhooks';

/** By their names in lower case. */
export type Headers = Record<string, string>;

const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest();

/** In constant time. Hashing first hides the length too. */
function isSame(given: string | undefined, expected: string): boolean {
  return given !== undefined && timingSafeEqual(digestOf(given), digestOf(expected));
}

export function isStandardSecret(secret: string): boolean {
  return /^(whsec_)?([A-Za-z0-9+/]{4}){4,}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/.test(secret);
}

/** It also refuses a timestamp that is more than five minutes off. */
function isStandardSigned(secret: string, headers: Headers, body: Buffer): boolean {
  if (!isStandardSecret(secret)) return false;
  try {
    new Verifier(secret).verify(body, headers, { jsonParse: false });
    return true;
  } catch (error) {
    if (error instanceof WebhookVerificationError) return false;
    throw error;
  }
}

export function isSigned(scheme: SignatureScheme, secret: string, headers: Headers, body: Buffer): boolean {
  switch (scheme) {
    case 'standard':
      return isStandardSigned(secret, headers, body);
    case 'github':
      return isSame(
        headers['x-hub-signature-256'],
        `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
      );
    case 'gitlab':
      // GitLab sends its secret token as it is, and signs in the standard way with its signing token.
      return isSame(headers['x-gitlab-token'], secret) || isStandardSigned(secret, headers, body);
  }
}
