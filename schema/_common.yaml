kind: _common
guide: Fields shared by the things that have a name and a place.
fields:
  summary:
    type: string
    guide: What this is and what it is for, in one sentence.
  important:
    type: list
    guide: Rules to follow when working on it. One self-contained sentence each.
  avoid:
    type: list
    guide: What must not be done, each with its reason.
  locations:
    type: list
    key: [host, path, url]
    guide: Where it lives, as a host with a path, or as a URL.
    schema:
      type: dict
      schema:
        host: {type: ref, target: host, guide: The id of a host entity.}
        path: {type: string, guide: An absolute path on that host.}
        url: {type: string, guide: An address without credentials.}
        purpose: {type: string, guide: "What this copy is for, such as source, deploy or backup."}
  related:
    type: list
    key: [id, path, url]
    guide: Other entities, files or pages worth knowing about.
    schema:
      type: dict
      schema:
        id: {type: ref, weak: true, guide: The id of another entity. It need not exist yet.}
        path: {type: string, guide: A file or folder.}
        url: {type: string, guide: A page.}
        note: {type: string, guide: How the two are connected.}
  read_first:
    type: list
    guide: Files or URLs to read before changing anything.
  aliases:
    type: list
    guide: Other names under which it should be found.
  notes:
    type: text
    guide: Background that fits no other field. Leave out what the code or git already says.
