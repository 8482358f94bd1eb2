import { Command, CommanderError } from 'commander';
import { addAccessCommands } from './access/commands';
import { addApplyCommands } from './apply/commands';
import { addBudgetCommands } from './budgets/commands';
import { addCredentialCommands } from './credentials/commands';
import { addDataCommands } from './data/commands';
import { addFleetCommands } from './fleet/commands';
import { addPlannerCommands } from './planner/commands';
import { addDiscussionCommands } from './discussions/commands';
import { addHoldCommands } from './holds/commands';
import { addHostCommands } from './host/commands';
import { addInspectCommands } from './inspect/commands';
import { addKnowledgeCommands } from './knowledge/commands';
import { addPlanCommands } from './plans/commands';
import { addRepositoryCommands } from './repository/commands';
import { addScheduleCommands } from './schedules/commands';
import { addSessionCommands } from './sessions/commands';
import { addStackCommands } from './stack/commands';
import { EXIT } from './support/exit';
import { addTaskCommands } from './tasks/commands';
import { addTeamCommands } from './team/commands';
import { addTriggerCommands } from './triggers/commands';

async function main(): Promise<void> {
  const program = new Command('muster')
    .description('Run a plan on a fleet of AI agents.')
    .showHelpAfterError('Add --help to see how the command is used.')
    .exitOverride();

  addPlannerCommands(program);
  addPlanCommands(program);
  addSessionCommands(program);
  addInspectCommands(program);
  addTaskCommands(program);
  addTeamCommands(program);
  addFleetCommands(program);
  addDiscussionCommands(program);
  addHoldCommands(program);
  addScheduleCommands(program);
  addTriggerCommands(program);
  addBudgetCommands(program);
  addKnowledgeCommands(program);
  addCredentialCommands(program);
  addAccessCommands(program);
  addApplyCommands(program);
  addRepositoryCommands(program);
  addStackCommands(program);
  addDataCommands(program);
  addHostCommands(program);

  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
      const problem = { code: 'invalid_input', message: error.message, faults: [] };
      if (error.exitCode !== 0 && process.argv.includes('--json'))
        console.log(JSON.stringify({ error: problem }));
    } else {
      const { reportError } = await import('./support/report-error');
      process.exitCode = reportError(error, { json: process.argv.includes('--json') });
    }
  }
}

void main();
