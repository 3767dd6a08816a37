"""The commands. Each defers its heavy imports, so that `rk --help` starts at once."""
