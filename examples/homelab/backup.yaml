kind: backup
guide: A scheduled copy of one service's data to another host.
fields:
  summary: {type: string, guide: What is copied.}
  of: {type: ref, target: service, required: true, guide: The service whose data it protects.}
  to: {type: ref, target: host, required: true, guide: Where the copy goes.}
  schedule: {type: string, allowed: [hourly, daily, weekly], default: daily, guide: How often it runs.}
  keep_days: {type: integer, min: 1, guide: How long each copy is kept.}
  restore_tests:
    type: list
    key: [day]
    guide: Each time that someone tried to restore from it.
    schema:
      type: dict
      schema:
        day: {type: date, required: true}
        worked: {type: boolean, required: true}
