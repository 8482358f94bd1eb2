import { basename } from 'node:path';

/** The files that say which packages and tools a project needs. */
const MANIFEST =
  /^(package\.json|npm-shrinkwrap\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc.*|deno\.jsonc?|.*[.-]lock([.-]?\w+)?|.*\.patch|(requirements|constraints).*\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|Cargo\.toml|go\.(mod|sum|work)|Gemfile|.*\.gemspec|composer\.json|mix\.exs|pubspec\.yaml|Package\.(swift|resolved)|pom\.xml|.*\.gradle(\.kts)?|.*\.(cs|fs)proj|CMakeLists\.txt|Makefile|\.gitmodules|\.tool-versions|\.nvmrc)$/;

/** As a whole word: a file called `a` is not named by every command that has that letter. */
function names(command: string, file: string): boolean {
  const spaced = (text: string): string => ` ${text.replace(/[^\p{L}\p{N}_.-]+/gu, ' ').trim()} `;
  return spaced(command).includes(spaced(file));
}

/** Whether a change to these files may change what the set-up commands do: a manifest, or a file they name. */
export function affectsSetup(paths: readonly string[], commands: readonly string[]): boolean {
  const isInput = (path: string): boolean =>
    MANIFEST.test(basename(path)) || commands.some((command) => names(command, basename(path)));
  return commands.length > 0 && paths.some(isInput);
}
