import type { Command } from 'commander';

export function addInspectCommands(_program: Command): void {}
