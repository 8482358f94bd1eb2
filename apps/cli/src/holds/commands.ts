import type { Command } from 'commander';

export function addHoldCommands(_program: Command): void {}
