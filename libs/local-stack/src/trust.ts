import { messageOf } from '@muster/contracts';
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { readTextFile } from './files';
import { StackError } from './stack-error';

function certificatesIn(file: string): string {
  try {
    const text = readFileSync(file, 'utf8');
    new X509Certificate(text);
    return text;
  } catch (error) {
    throw new StackError(
      `${file} must hold the certificate of the stack's authority, in PEM (${messageOf(error)}).`,
    );
  }
}

/** Does what NODE_EXTRA_CA_CERTS would have, which Node reads only at its start. */
export async function trustAuthority(file: string): Promise<void> {
  const [{ Agent, setGlobalDispatcher }, https, tls] = await Promise.all([
    import('undici'),
    import('node:https'),
    import('node:tls'),
  ]);
  // Coding agents inherit it, and call the gateway for Muster's tools.
  const extraFile = (process.env.NODE_EXTRA_CA_CERTS ||= resolve(file));
  const ca = [...tls.rootCertificates, certificatesIn(file), readTextFile(extraFile) ?? ''].filter(Boolean);
  const secureContext = tls.createSecureContext({ ca });
  https.globalAgent.options.secureContext = secureContext;
  setGlobalDispatcher(new Agent({ connect: { secureContext } }));
}
