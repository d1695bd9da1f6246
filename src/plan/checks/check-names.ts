const CHECK_WORD =
  /^(?:tests?|specs?|checks?|verify|validate|lint|typecheck|types|tsc|vet|build|compile|ci|e2e|unit|coverage|clippy|vitest|jest|eslint|pytest|mypy)$/;
const UNSAFE_WORD =
  /^(?:watch|dev|serve|server|start|ui|debug|open|headed|fix|write|update|deploy|publish|release|push|upload|install|clean|reset|seed|migrate|generate|gen|setup|create|delete|remove|drop|prod|production|live|docker|image|up|down|stop|kill|destroy|teardown|purge|wipe|prep|prepare|nuke|bump)$/;

/** True of `test:unit`, `lint-go` and `compileKotlin`, but not of `test:watch` or `build-and-deploy`. */
export function isCheckName(name: string): boolean {
  return wordsOf(name).some((word) => CHECK_WORD.test(word)) && !isUnsafeName(name);
}

export function isCheckScript(path: string): boolean {
  if (/\.(?:test|spec)\.\w+$/.test(path)) return true;
  const name = path.slice(path.lastIndexOf('/') + 1);
  const named = wordsOf(name).some((word) => /^(?:tests?|checks?|verify|validate|lint)$/.test(word));
  return (named || /(?:^|\/)tests?\/run\b[^/]{0,20}$/.test(path)) && !isUnsafeName(name);
}

export function isUnsafeName(name: string): boolean {
  return wordsOf(name).some((word) => UNSAFE_WORD.test(word));
}

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/);
}
