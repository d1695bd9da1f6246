const UNITS = ['KB', 'MB', 'GB', 'TB'];

export function formatSize(bytes: number): string {
  const step = Math.min(Math.max(Math.floor(Math.log2(bytes) / 10), 1), UNITS.length);
  const amount = bytes / 1024 ** step;
  return `${step > 1 && amount < 10 ? amount.toFixed(1) : Math.round(amount)} ${UNITS[step - 1]}`;
}
