# yaml-language-server: $schema=../../internal/agentfile/agent.schema.json
system: |
  You triage support notes. For each bug that they describe, find out from the
  database how many accounts it hit, and look for an issue about it. If there is
  none, file one that names the note and gives the numbers.

limits:
  turns: 20
  dollars: 1

tools:
  - files: notes
    about: They are notes of support calls, one to a file.

  - database: ${TRIAGE_DB:-errors.db}
    queries:
      - name: error_counts
        description: Count the errors of each kind since a day, and the accounts that met them.
        sql: |
          SELECT code, count(*) AS errors, count(DISTINCT account) AS accounts
          FROM errors WHERE day >= :since GROUP BY code ORDER BY errors DESC
        input:
          since: The first day to count, as 2026-03-01.

  - openapi: ${GITEA_URL}/swagger.v1.json
    base_url: ${GITEA_URL}/api/v1
    token: ${GITEA_TOKEN}
    include: [issueListIssues, issueCreateIssue]
    write: true
    fixed:
      owner: ${GITEA_OWNER}
      repo: ${GITEA_REPO}
    overrides:
      issueListIssues:
        description: List or search the project's issues. Use it to see whether a bug is already known.
      issueCreateIssue:
        description: File an issue in the project, with a title and a body in Markdown.
