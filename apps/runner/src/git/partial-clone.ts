import type { Git, Location } from '@muster/git';

const SENDER = 'git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack';

/** The filter, such as `blob:none`, of a local repository that is a partial clone. */
export async function findPartialFilter(git: Git, { url, isLocal }: Location): Promise<string | undefined> {
  const query = ['config', '--get-regexp', '^remote\\..*\\.partialclonefilter$'];
  return isLocal ? /\s(\S+)$/m.exec((await git.at(url).ask(query)) ?? '')?.[1] : undefined;
}

/** A partial clone lacks most old files, so it can only be cloned with the same filter. */
export async function partialCloneOptions(git: Git, origin: Location): Promise<string[]> {
  const filter = await findPartialFilter(git, origin);
  return filter
    ? [`--filter=${filter}`, `--upload-pack=${SENDER}`, `--config=remote.origin.uploadpack=${SENDER}`]
    : [];
}
