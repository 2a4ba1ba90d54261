"""What an agent uses all day: remembering, searching, and the context for a session. No model, no network."""
