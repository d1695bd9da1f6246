export { answerCodex } from '../agents/codex/hooks.ts';
export { writeEvent, writeReport } from '../agents/inbox.ts';
export { answerGuard } from '../agents/permissions/guard-hook.ts';
export { restoreInjected } from '../system/injected-files.ts';
