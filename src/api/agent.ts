export { writeEvent, writeReport } from '../agents/inbox.ts';
