import { LIMITS } from '@muster/contracts';
import { CliError, EXIT } from '../support/exit';
import { count, plain, print, printJson, say } from '../support/output';
import { projectFlag, type ProjectScope, withProject, withProjectCreated } from '../team/in-project';
import { readText } from './text-file';

export interface SetFlags extends ProjectScope {
  file?: string;
}

export async function showSharedText(flags: ProjectScope): Promise<void> {
  const { id, knowledge } = await withProject(flags, (client, projectId) => client.getProject({ projectId }));
  if (flags.json) return printJson({ projectId: id, knowledge });
  if (knowledge) return print(plain(knowledge).trimEnd());
  say(`The project ${id} has no shared text. Set it with "muster knowledge set TEXT${projectFlag(id)}".`);
  say(`"muster knowledge list${projectFlag(id)}" lists its documents.`);
}

export async function setSharedText(text: string | undefined, flags: SetFlags): Promise<void> {
  if ((text === undefined) === (flags.file === undefined))
    throw new CliError('Give either the text or --file.', EXIT.badInput);
  const knowledge = text ?? (await readText(flags.file ?? '-', LIMITS.knowledge));
  const { id } = await withProjectCreated(flags, (client, projectId) =>
    client.updateProject({ projectId, knowledge }),
  );
  if (flags.json) return printJson({ projectId: id, knowledge });
  print(
    knowledge
      ? `Each new task of ${id} is given this text (${count(knowledge.length, 'character')}).`
      : `Cleared the shared text of ${id}.`,
  );
}
