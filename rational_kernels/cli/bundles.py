"""Options that several commands share, passed as one argument and listed under one heading."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable
from typing import Any

import click
import cloup
from click.core import ParameterSource

Values = dict[str, Any]
_READ = ("FILE", "DATA", "MODEL", "COLUMN|FILE")  # the metavars of options that name inputs
_group = functools.cache(cloup.OptionGroup)  # bundles may share a heading


class Option(cloup.Option):
    """One option of a bundle."""

    def __init__(self, *names: str, **settings: Any) -> None:
        super().__init__(names, **settings)

    def get_help_extra(self, ctx: click.Context) -> Any:
        """Leaves ranges such as 0<=x<=4294967295 out of the help; an error shows them."""
        return {}


class Bundle:
    """Options whose values reach a command together, as the dict `argument`."""

    def __init__(self, argument: str, heading: str, *options: Option) -> None:
        self.argument, self.options = argument, options
        for option in options:
            option.group = _group(heading)


class Command(cloup.Command):
    """A command that takes the options of `bundles` after its own."""

    def __init__(self, *, bundles: Iterable[Bundle] = (), **settings: Any) -> None:
        self.bundles = list(bundles)
        settings["params"] += [option for bundle in self.bundles for option in bundle.options]
        super().__init__(align_option_groups=False, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        """Refuses to replace a file that the command reads, or to read standard input twice."""
        read: list[str] = []
        written: list[str] = []
        for parameter in self.params:
            value = ctx.params.get(str(parameter.name)) or ()
            if isinstance(parameter.type, OutputFile):
                written += [value] if isinstance(value, str) and value != "-" else []
            elif isinstance(parameter, click.Argument) or parameter.metavar in _READ:
                read += [value] if isinstance(value, str) else value
        if read.count("-") > 1:
            raise click.UsageError("- is given twice, but standard input can be read only once")
        for output, source in itertools.product(written, read):
            if all(map(os.path.isfile, (output, source))) and os.path.samefile(output, source):
                raise click.UsageError(
                    f"writing {output} would replace the input {source}; choose another name"
                )
        for bundle in self.bundles:
            names = [str(option.name) for option in bundle.options]
            ctx.params[bundle.argument] = {name: ctx.params.pop(name) for name in names}
        return super().invoke(ctx)


def given(values: Values) -> Values:
    """The entries that have a value, so that the library's defaults apply to the rest."""
    return {name: value for name, value in values.items() if value is not None and value != ()}


def refuse(names: Iterable[str], reason: str) -> None:
    """Raise a usage error if the user typed one of these options, which would have no effect."""
    context, unwanted = click.get_current_context(), set(names)
    for parameter in context.command.params:
        source = context.get_parameter_source(str(parameter.name))
        if parameter.name in unwanted and source is ParameterSource.COMMANDLINE:
            spelled = "/".join([max(parameter.opts, key=len), *parameter.secondary_opts])
            raise click.UsageError(f"{spelled} {reason}")


class OutputFile(click.ParamType):
    """An output path, checked before any work starts. With `stdout`, - is standard output."""

    name = "file"

    def __init__(self, *, stdout: bool = True) -> None:
        self.stdout = stdout

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        path = str(value)
        if path == "-" and not self.stdout:
            self.fail("this cannot go to standard output; expected the name of a file", param, ctx)
        if not path or os.path.isdir(path):
            self.fail(f"{path!r} is a folder; expected the name of a file", param, ctx)
        if not os.path.isdir(os.path.dirname(path) or "."):
            self.fail(f"there is no folder {os.path.dirname(path)!r}", param, ctx)
        return path


def output_options(formats: list[str], files: str = "", default: str = "tsv") -> Callable[..., Any]:
    """A decorator that adds -o and --output-format."""
    where = f"{files}  [default: standard output]".lstrip()
    how = f"[default: by the output's suffix, or {default}]"
    path = click.option("-o", "--output", type=OutputFile(), default="-", help=where)
    format = click.option("--output-format", type=click.Choice(formats), help=how)
    return lambda function: path(format(function))
