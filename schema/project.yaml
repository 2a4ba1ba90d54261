kind: project
guide: A code base or other body of work that agents return to.
include: [common]
fields:
  repo:
    type: string
    guide: The URL of its git remote, without credentials.
