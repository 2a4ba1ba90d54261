"""Git objects, refs, locks and the checkout. Nothing here knows what an entity is."""
