import type { Command } from 'commander';

export function addKnowledgeCommands(_program: Command): void {}
