import { writeFileSync } from 'node:fs';

/** Prints a finding, which makes it the task's result, and saves it in the file named on the command line. */
export function report(finding) {
  console.log(finding);
  writeFileSync(process.argv[2], `${finding}\n`);
}
