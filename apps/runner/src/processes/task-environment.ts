import type { Assignment } from '@muster/contracts';

export type Environment = Record<string, string>;

const ORDINARY_NAMES = new Set(
  `PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ TERM TMPDIR TMP TEMP __CF_USER_TEXT_ENCODING
  HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO
  NVM_DIR FNM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME BUN_INSTALL DENO_DIR NODE_PATH
  ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR HOMEBREW_PREFIX HOMEBREW_CELLAR NIX_PATH NIX_PROFILES NIX_SSL_CERT_FILE
  CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN GOPATH GOROOT GOBIN GOCACHE GOMODCACHE
  JAVA_HOME GRADLE_USER_HOME MAVEN_HOME M2_HOME SDKMAN_DIR ANDROID_HOME ANDROID_SDK_ROOT DOTNET_ROOT
  VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYENV_ROOT PYENV_VERSION PYTHONPATH GEM_HOME GEM_PATH RBENV_ROOT
  CC CXX CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR`.split(/\s+/),
);
const ORDINARY_FAMILIES = /^(LC_[A-Z]+|XDG_[A-Z]+_(HOME|DIRS?))$/;

/** The part of a runner's environment that its tasks get: what any program needs, and the names in `passEnv`. */
export function inheritedEnvironment(source: NodeJS.ProcessEnv, passEnv: readonly string[]): Environment {
  const inherited: Environment = {};
  for (const [name, value] of Object.entries(source)) {
    const isAllowed = ORDINARY_NAMES.has(name) || ORDINARY_FAMILIES.test(name) || passEnv.includes(name);
    if (isAllowed && value !== undefined) inherited[name] = value;
  }
  return inherited;
}

/** What one run adds to the inherited environment. */
export function runEnvironment({ runId, labels, env }: Assignment): Environment {
  return {
    ...env,
    MUSTER_RUN_ID: runId,
    ...(labels && { MUSTER_TASK_KEY: labels.taskKey }),
    MUSTER_ATTEMPT: String(labels?.attempt ?? 1),
  };
}
