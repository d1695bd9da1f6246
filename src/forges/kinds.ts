/** The values of the config's `forge`. Each is loaded on first use, since every command reads the config. */
export const FORGES = {
  github: async () => (await import('./github/github.ts')).github,
  gitea: async () => (await import('./gitea/gitea.ts')).gitea,
  forgejo: async () => (await import('./gitea/gitea.ts')).forgejo,
};

export const FORGE_KINDS = Object.keys(FORGES) as (keyof typeof FORGES)[];
