kind: service
guide: Something that runs and that others depend on, such as a database, a site or a CI runner.
include: [common]
fields:
  repo:
    type: string
    guide: The URL of the git remote with its code or configuration, without credentials.
