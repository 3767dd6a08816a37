"""`rk info`"""

import click

from ..bundles import Command, Values, refuse
from ..data_options import lattice_options
from ..machine_options import machine_options, reading_options
from ..report import json_option, print_facts


@click.command(cls=Command)
@click.argument("file")
@json_option
@machine_options
@lattice_options
def info(file: str, as_json: bool, machine: Values, lattice: Values) -> None:
    """Describe a machine, lattice, archive or model FILE."""
    from ..inspection import file_facts, is_model, model_facts

    if is_model(file):
        refuse([*machine, *lattice], "is not for a model")
        print_facts(model_facts(file), as_json=as_json)
    else:
        print_facts(file_facts(file, **reading_options(machine, lattice)), as_json=as_json)
