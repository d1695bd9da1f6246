// Paths are from the home folder.

/** Keys, and the logins of forges, clouds, registries, browsers and agent CLIs. An agent gets its own CLI's back. */
export const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.netrc', '.password-store', '.local/share/keyrings', '.Xauthority'],
  ...['.config/gh', '.config/hub', '.config/glab-cli', '.config/tea', '.gcm', '.config/op', '.1password'],
  ...['.aws', '.azure', '.config/gcloud', '.kube', '.docker', '.config/containers/auth.json', '.vault-token'],
  ...['.terraform.d/credentials.tfrc.json', '.config/rclone', '.pgpass', '.cache/huggingface/token'],
  ...['.pypirc', '.cargo/credentials', '.cargo/credentials.toml', '.gem/credentials'],
  ...['.config/composer/auth.json', '.composer/auth.json', '.config/pypoetry/auth.toml', '.local/share/uv/credentials'],
  ...[
    '.mozilla',
    '.config/google-chrome',
    '.config/chromium',
    '.config/BraveSoftware',
    'snap/firefox',
    'snap/chromium',
  ],
  ...['Library/Application Support/Google/Chrome', 'Library/Application Support/Firefox', 'Library/Cookies'],
  ...['.bash_history', '.zsh_history', '.local/share/fish/fish_history'],
  ...[
    '.claude',
    '.codex',
    '.gemini',
    '.local/share/opencode',
    '.pi',
    '.copilot',
    '.config/github-copilot',
    '.qwen',
    '.kimi-code',
  ],
  ...['.claude.json', '.pi/agent'],
];

/** Variables that name one of those, wherever it is. */
export const CREDENTIAL_VARIABLES = [
  ...[
    'KUBECONFIG',
    'SSH_AUTH_SOCK',
    'NETRC',
    'PGPASSFILE',
    'PASSWORD_STORE_DIR',
    'GLAB_CONFIG_DIR',
    'REGISTRY_AUTH_FILE',
  ],
  ...['AWS_SHARED_CREDENTIALS_FILE', 'AZURE_CONFIG_DIR', 'CLOUDSDK_CONFIG'],
];

/** Where `git credential-store` keeps tokens. It writes the file anew after each push. */
export const STORED_CREDENTIALS = ['.git-credentials', '.config/git/credentials'];

/** These hold settings that a tool needs, and may hold a token beside them. */
export const REGISTRY_SETTINGS = ['.npmrc', '.yarnrc.yml', '.bunfig.toml'];

/** By the program that fills them. Left out are those that hold installed tools, which the person runs outside. */
export const CACHES: Record<string, string[]> = {
  npm: ['.npm', '.cache/node-gyp'],
  pnpm: ['.cache/pnpm', process.platform === 'darwin' ? 'Library/pnpm/store' : '.local/share/pnpm/store'],
  yarn: ['.cache/yarn', '.yarn/berry'],
  bun: ['.bun/install/cache'],
  deno: ['.cache/deno'],
  pip: ['.cache/pip'],
  uv: ['.cache/uv'],
  poetry: ['.cache/pypoetry'],
  'pre-commit': ['.cache/pre-commit'],
  cargo: ['.cargo/registry', '.cargo/git'],
  go: ['.cache/go-build', 'go/pkg'],
  'golangci-lint': ['.cache/golangci-lint'],
  java: [
    '.m2/repository',
    '.m2/wrapper',
    ...['caches', 'wrapper', 'daemon', 'native', '.tmp'].map((name) => `.gradle/${name}`),
  ],
  dotnet: ['.nuget/packages'],
  composer: ['.cache/composer'],
};

/** Variables that move one of those caches. */
export const CACHE_VARIABLES =
  /^(?:npm_config_cache|YARN_CACHE_FOLDER|PIP_CACHE_DIR|UV_CACHE_DIR|POETRY_CACHE_DIR|PRE_COMMIT_HOME|GO(?:MOD)?CACHE)$/i;

/** npx runs what it finds here without checking it. */
export const NPX_FOLDER = '.npm/_npx';

/** Variables that move a folder of the home folder, and which one. */
export const MOVED_FOLDERS = {
  XDG_CONFIG_HOME: '.config',
  XDG_CACHE_HOME: '.cache',
  XDG_DATA_HOME: '.local/share',
  CARGO_HOME: '.cargo',
  GOPATH: 'go',
  GRADLE_USER_HOME: '.gradle',
  GNUPGHOME: '.gnupg',
  GH_CONFIG_DIR: '.config/gh',
  DOCKER_CONFIG: '.docker',
  NPM_CONFIG_USERCONFIG: '.npmrc',
  npm_config_userconfig: '.npmrc',
  CLAUDE_CONFIG_DIR: '.claude',
  CODEX_HOME: '.codex',
  PI_CODING_AGENT_DIR: '.pi/agent',
  COPILOT_HOME: '.copilot',
  QWEN_HOME: '.qwen',
  KIMI_CODE_HOME: '.kimi-code',
};
