import { messageOf } from '@muster/contracts';
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { resolve } from 'node:path';
import tls from 'node:tls';
import { Agent, setGlobalDispatcher } from 'undici';
import { readTextFile } from './files';
import { StackError } from './stack-error';

function certificatesIn(file: string): string {
  try {
    const text = readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
    new X509Certificate(text);
    return text;
  } catch (error) {
    throw new StackError(
      `${file} must hold the certificate of the stack's authority, in PEM (${messageOf(error)}).`,
    );
  }
}

/** Does what NODE_EXTRA_CA_CERTS would have, which Node reads only at its start. */
export function trust(file: string): void {
  const certificates = certificatesIn(file);
  // Coding agents inherit it, and call the gateway for Muster's tools.
  const extraFile = (process.env.NODE_EXTRA_CA_CERTS ||= resolve(file));
  const ca = [...tls.rootCertificates, certificates, readTextFile(extraFile) ?? ''].filter(Boolean);
  const secureContext = tls.createSecureContext({ ca });
  https.globalAgent.options.secureContext = secureContext;
  setGlobalDispatcher(new Agent({ connect: { secureContext } }));
}
