const MASK = '***';
const SECRET_NAME =
  /(?:key|token|secret|password|passwd|passphrase|pass|credential|auth|authorization|cookie|(?:^|[-_])pat)s?(?:[-_]?\d+)?$/i;
/** Any value under these can be a secret, whatever its name. */
const SECRET_GROUP = /^(?:env|environment|headers)$/i;
const SECRETS_IN_TEXT = [
  /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/@]+(?=@)/g,
  /(?<=(?:key|token|secret|password)=)[^\s&]+/gi,
  /(?<=\bBearer )\S+/gi,
  /\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w.-]{12,}/g,
];

function isSecretFlag(argument: unknown): boolean {
  return typeof argument === 'string' && /^--[\w-]+$/.test(argument) && SECRET_NAME.test(argument);
}

function mapSecrets(value: unknown, isSecret: boolean, replace: (secret: string) => string): unknown {
  if (typeof value === 'string') {
    return isSecret
      ? replace(value)
      : SECRETS_IN_TEXT.reduce((text, shape) => text.replace(shape, (secret) => replace(secret)), value);
  }
  if (Array.isArray(value))
    return value.map((item, index) => mapSecrets(item, isSecret || isSecretFlag(value[index - 1]), replace));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      name,
      mapSecrets(item, isSecret || SECRET_NAME.test(name) || SECRET_GROUP.test(name), replace),
    ]),
  );
}

/** A copy of some configuration, with `***` for each text that is a secret by its name or by its shape. */
export function maskSecrets<T>(configuration: T): T {
  return mapSecrets(configuration, false, () => MASK) as T;
}

/** The texts that `maskSecrets` hides. */
export function secretsOfConfiguration(configuration: unknown): string[] {
  const secrets: string[] = [];
  mapSecrets(configuration, false, (secret) => {
    secrets.push(secret);
    return MASK;
  });
  return secrets;
}
