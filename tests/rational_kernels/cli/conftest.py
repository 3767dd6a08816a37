from tests.support.command_line import run_rk  # noqa: F401
