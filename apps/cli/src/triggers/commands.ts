import type { Command } from 'commander';

export function addTriggerCommands(_program: Command): void {}
