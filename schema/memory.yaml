kind: memory
guide: One lasting fact, correction or decision that the code and git history do not already tell.
sharded: true
fields:
  summary:
    type: string
    required: true
    one_line: true
    guide: The fact itself, in one line that makes sense without any context.
  body:
    type: text
    guide: Why it holds and how to apply it.
  type:
    type: string
    allowed: [user, feedback, project, reference, decision, progress]
    default: project
    settle: max
    guide: "user: about the person; feedback: how they want work done; project: about the work; reference: where to look; decision: a choice and its reason; progress: passing state."
  about:
    type: ref
    guide: The id of the entity that it concerns. Leave it out when it holds everywhere.
  importance:
    type: integer
    min: 1
    max: 10
    default: 5
    settle: max
    guide: From 1 (trivia) to 10 (must never be missed).
  status:
    type: string
    allowed: [active, superseded, retracted]
    settle: max
    guide: Leave it out while the fact holds. Superseded and retracted memories are kept but not listed.
  superseded_by:
    type: ref
    target: memory
    settle: max
    guide: The id of the memory that replaces this one.
  origin:
    type: string
    allowed: [inferred, import, agent, user]
    settle: max
    guide: Who stated it. Choose user only for what the person said themselves.
  observed:
    type: date
    settle: max
    guide: The day on which it was learned, when that was not today.
  expires:
    type: date
    guide: The last day on which it holds.
  quote:
    type: string
    settle: max
    guide: The person's own words, when it came from them.
  sources:
    type: list
    guide: Where it came from, such as a file, a URL or an observation.
  anchors:
    type: list
    key: [path]
    guide: Files whose change would put this memory in doubt.
    schema:
      type: dict
      schema:
        path: {type: string, required: true, guide: "The file, relative to the project's root."}
        blob: {type: string, guide: Git's hash of the content that the memory describes.}
  tags:
    type: list
    guide: A few words to find it by.
