kind: task
guide: Unfinished work, written so that another session can take it over.
fields:
  summary:
    type: string
    guide: What is to be achieved, in one sentence.
  about:
    type: ref
    guide: The id of the project, service or host that it belongs to.
  status:
    type: string
    allowed: [todo, doing, blocked, done, cancelled]
    guide: Where it stands.
  done:
    type: list
    guide: Steps that are finished and checked.
  next:
    type: list
    guide: Steps that remain, the first one first.
  questions:
    type: list
    guide: What someone has to decide or find out.
  notes:
    type: text
    guide: Dead ends and context that would take time to find again.
