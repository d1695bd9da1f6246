import { type ChildProcess, spawn } from 'node:child_process';
import { basicEnvironment, findProgram } from '../../system/environment/environment.ts';
import { log } from '../log.ts';

/** Each holds off sleep for as long as the `cat` after it runs, and that ends with the engine's end of its pipe. */
const INHIBITORS = [
  ['caffeinate', '-i'],
  ['systemd-inhibit', '--what=idle:sleep', '--who=klique', '--why=A plan is running'],
];

/** Keeps the machine from going to sleep by itself, where the system offers that. A refusal stops nothing. */
export class KeepAwake {
  private isOn = false;
  private child: ChildProcess | undefined;

  set(isWanted: boolean): void {
    if (isWanted === this.isOn) return;
    this.isOn = isWanted;
    this.child?.stdin?.destroy();
    const env = basicEnvironment();
    const [program, ...args] = (isWanted && INHIBITORS.find(([name = '']) => findProgram(name, env, '/'))) || [];
    this.child = program ? spawn(program, [...args, 'cat'], { env, stdio: ['pipe', 'ignore', 'ignore'] }) : undefined;
    this.child?.on('error', (error) => log(`${program}: ${error.message}`));
  }
}
