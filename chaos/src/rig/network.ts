import { execa } from 'execa';
import { writeFileSync } from 'node:fs';
import which from 'which';

/** A network namespace for one runner, with a cable to the run's own. */
export class RunnerNetwork {
  /** Where the runner finds the stack. The range is reserved for examples. */
  readonly stackAddress: string;
  /** Goes before a command that is to run inside. */
  readonly enter: [program: string, argument: string];

  constructor(
    private readonly file: string,
    private readonly number: number,
  ) {
    this.stackAddress = `192.0.2.${number * 4 + 1}`;
    this.enter = [which.sync('nsenter'), `--net=${file}`];
  }

  async create(): Promise<void> {
    const { file, number, enter } = this;
    writeFileSync(file, '');
    await execa`unshare --net=${file} true`;
    await execa`ip link add name cable${number} type veth peer name cable netns ${file}`;
    await execa`ip address add ${this.stackAddress}/30 dev cable${number}`;
    await execa`ip link set cable${number} up`;
    const input = `address add 192.0.2.${number * 4 + 2}/30 dev cable\nlink set cable up\nlink set lo up\n`;
    await execa({ input })`${enter} ip -batch -`;
  }

  /** Silently drops what goes to or comes from a port. The runner can still reach its model. */
  async cutOff(port: number): Promise<void> {
    const input = `table inet partition {
      chain arriving { type filter hook input priority 0; tcp sport ${port} drop; }
      chain leaving { type filter hook postrouting priority 0; tcp dport ${port} drop; }
    }\n`;
    await execa({ input })`${this.enter} nft -f -`;
  }

  async heal(): Promise<void> {
    await execa`${this.enter} nft delete table inet partition`;
  }

  async remove(): Promise<void> {
    await execa({ reject: false })`ip link delete cable${this.number}`;
    await execa({ reject: false })`umount ${this.file}`;
  }
}
