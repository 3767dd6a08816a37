"""`rk kernels`"""

import click


@click.command()
@click.argument("name", required=False)
def kernels(name: str | None) -> None:
    """List the kernels that --kernel takes, or explain one."""
    from ..catalogue import catalogue_text, kernel_text

    click.echo(catalogue_text() if name is None else kernel_text(name))
