"""Entities, kinds, YAML and the field merge. Pure: nothing here touches a repository."""
