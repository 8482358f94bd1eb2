import { setNonce } from 'get-nonce';
import { config } from 'zod';

// Imported first. The page may not evaluate text as code, and may add a style sheet only with its nonce.
config({ jitless: true });
setNonce(document.querySelector<HTMLMetaElement>('meta[property="csp-nonce"]')?.nonce ?? '');
