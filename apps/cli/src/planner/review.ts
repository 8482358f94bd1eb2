import { isCancel, text } from '@clack/prompts';
import type { MusterClient } from '@muster/client';
import { slugify } from '@muster/contracts';
import { execa } from 'execa';
import type { Draft } from '../plans/draft';
import { choose } from '../support/ask';
import { CliError, EXIT } from '../support/exit';
import { say } from '../support/output';
import { reportError } from '../support/report-error';
import { awaitDraft } from './await-draft';
import { describePlan } from './describe-plan';
import { Proposal } from './proposal';

const BESIDES_RUNNING = {
  edit: 'Edit it',
  revise: 'Ask for changes',
  save: 'Save it for later',
  drop: 'Drop it',
};

async function askFor(message: string, initialValue?: string): Promise<string | undefined> {
  const answer = await text({ message, initialValue, output: process.stderr });
  return isCancel(answer) ? undefined : answer.trim() || undefined;
}

async function openEditor(path: string): Promise<void> {
  const editor = process.env.VISUAL?.trim() || process.env.EDITOR?.trim() || 'vi';
  // The setting may hold arguments, as "code --wait" does. Standard output may be a pipe, for --json.
  const { failed } = await execa('sh', ['-c', `${editor} "$1"`, 'sh', path], {
    stdio: ['inherit', process.stderr, 'inherit'],
    reject: false,
  });
  if (failed) throw new CliError(`The editor "${editor}" failed. Set VISUAL or EDITOR to another.`);
}

/** What goes wrong in one step of the conversation is shown, and the person is asked again. */
function showError(error: unknown): undefined {
  reportError(error, { json: false });
  return undefined;
}

/** Takes a draft to a decision. */
export class Review {
  constructor(
    private readonly client: MusterClient,
    public proposal: Proposal,
    private readonly stream: NodeJS.WriteStream,
  ) {}

  /** Gives what it showed, which is what may then be run, whatever happens to the file meanwhile. */
  async show(): Promise<Draft> {
    const read = await this.proposal.read(this.client);
    const lines = describePlan(read.plan, this.proposal.draft.notes, this.stream.columns || 100);
    this.stream.write(`\n${lines.join('\n')}\n\n`);
    return read;
  }

  async ask(): Promise<Draft | 'saved' | 'dropped'> {
    for (;;) {
      const shown = await this.show().catch(showError);
      const origin = this.proposal.draft.draftedBy === 'planner' ? 'A model wrote this plan. ' : '';
      const choice = await (shown
        ? choose(`${origin}Its commands will run as you.`, { run: 'Run it', ...BESIDES_RUNNING })
        : choose('The plan cannot run as it is. Your edit is kept.', BESIDES_RUNNING));
      if (!choice) throw new CliError('Nothing was started.', EXIT.interrupted);
      if (choice === 'run' && shown) return shown;
      if (choice === 'drop') return 'dropped';
      if (choice === 'edit') await openEditor(this.proposal.path).catch(showError);
      if (choice === 'revise') await this.revise().catch(showError);
      if (choice === 'save' && (await this.save().catch(showError))) return 'saved';
    }
  }

  private async revise(): Promise<void> {
    const feedback = await askFor('What should change?');
    if (!feedback) return;
    const { draft, edited } = this.proposal;
    const started = await this.client.createDraft({
      projectId: draft.projectId,
      revises: draft.id,
      feedback,
      edited,
    });
    const next = new Proposal(await awaitDraft(this.client, started));
    if (edited) say(`The plan as you edited it stays in ${this.proposal.path}`);
    else this.proposal.remove();
    this.proposal = next;
  }

  private async save(): Promise<boolean> {
    const file = await askFor('Save it as', `${slugify(this.proposal.draft.plan.name ?? '', 'plan')}.yaml`);
    if (file) this.proposal.saveAs(file);
    return file !== undefined;
  }
}
