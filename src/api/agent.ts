export { answerCodex } from '../agents/codex-hooks.ts';
export { answerGuard } from '../agents/guard-hook.ts';
export { writeEvent, writeReport } from '../agents/inbox.ts';
export { giveFilesBack } from '../shell/lent-files.ts';
