"""From text, tokens and acceptors to one batch."""
