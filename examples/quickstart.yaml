# Takes stock of this repository: four checks side by side, then one report from their findings.
# From the top of the checkout:  npx muster run examples/quickstart.yaml
name: quickstart

tasks:
  - id: prepare
    title: Make a folder for the findings
    command: rm -rf .reports && mkdir .reports

  - id: types
    title: Type-check the contracts
    dependsOn: prepare
    priority: high
    command: >-
      node_modules/.bin/tsc --ignoreConfig --noEmit --strict --skipLibCheck --target es2024 --module preserve
      libs/contracts/src/index.ts &&
      echo "The contracts type-check." | tee .reports/types.txt
    timeout: 5m

  - id: links
    title: Check the links in the docs
    dependsOn: prepare
    command: node examples/quickstart/links.mjs .reports/links.txt

  - id: licences
    title: List the dependencies' licences
    dependsOn: prepare
    command: node examples/quickstart/licences.mjs .reports/licences.txt

  - id: size
    title: Count the lines of code
    dependsOn: prepare
    command: node examples/quickstart/size.mjs .reports/size.txt

  - id: report
    title: Write the report
    dependsOn: [types, links, licences, size]
    command: cd .reports && cat size.txt types.txt links.txt licences.txt | tee report.txt
    verify: test "$(wc -l < .reports/report.txt)" -ge 4
