# Every kind has these fields. gitmem's own code relies on them, so this set stays in the
# package and is not copied into a memory repository.
fields:
  id: {type: string, required: true, guide: "Lower-case letters, digits, dot, dash or underscore; unique across kinds."}
  kind: {type: string, required: true, guide: Which kind of entity this is.}
  name: {type: string, one_line: true, guide: What people call it. Defaults to the id.}
  aliases: {type: list, guide: Other names under which it should be found.}
  protected: {type: boolean, guide: "When true, background work leaves this entity alone."}
  conflicts:
    type: list
    key: [id]
    guide: Rival values that a sync kept. Written by gitmem.
    schema:
      type: dict
      schema:
        id: {type: string, required: true}
        field: {type: string, required: true}
        kept: {type: any}
        other: {type: any}
