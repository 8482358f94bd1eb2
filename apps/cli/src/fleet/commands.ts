import type { Command } from 'commander';

export function addFleetCommands(_program: Command): void {}
