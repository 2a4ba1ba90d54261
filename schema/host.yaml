kind: host
guide: A machine on which agents work or services run. Use its short host name as the id.
include: [common]
fields:
  addresses:
    type: list
    guide: DNS names and IP addresses that reach it.
  ssh_target:
    type: string
    guide: What to type after ssh, such as deploy@atlas. Never a key or a password.
  git_identities:
    type: list
    key: [user_email]
    guide: Who to commit as on this machine.
    schema:
      type: dict
      schema:
        user_name: {type: string, guide: The value for git's user.name.}
        user_email: {type: string, guide: The value for git's user.email.}
        gh_cli_user: {type: string, guide: The GitHub CLI account that goes with it.}
        instructions: {type: string, guide: When this identity applies.}
