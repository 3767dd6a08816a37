"""Options that several commands share, passed as one argument and listed under one heading."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable
from typing import Any

import click
from click.core import ParameterSource

Values = dict[str, Any]
_READ = ("FILE", "DATA", "MODEL", "COLUMN|FILE")  # the metavars of options that name inputs


class Option(click.Option):
    """One option of a bundle."""

    heading = "Options"

    def __init__(self, *names: str, **settings: Any) -> None:
        super().__init__(names, **settings)

    def get_help_extra(self, ctx: click.Context) -> Any:
        return {}  # a range such as 0<=x<=4294967295 says nothing until it is overstepped


class Command(click.Command):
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
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {Option.heading: []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "heading", Option.heading), []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


class Bundle:
    """As a decorator, adds the options and passes their values as the dict `argument`."""

    def __init__(self, argument: str, heading: str, *options: Option) -> None:
        self.argument, self.options = argument, options
        for option in options:
            option.heading = heading

    @property
    def names(self) -> list[str]:
        return [str(option.name) for option in self.options]

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def bundled(**values: Any) -> Any:
            own = {name: values.pop(name) for name in self.names}
            return function(**values, **{self.argument: own})

        # This list is where click's own decorators collect parameters, last first.
        earlier = getattr(function, "__click_params__", [])
        vars(bundled)["__click_params__"] = [*earlier, *reversed(self.options)]
        return bundled


def combined(*decorators: Callable[..., Any]) -> Callable[..., Any]:
    """One decorator with the effect of these, written one above the other."""
    return lambda function: functools.reduce(lambda f, add: add(f), decorators[::-1], function)


def given(values: Values) -> Values:
    """Those that have a value, which leaves the library's defaults to apply to the rest."""
    return {name: value for name, value in values.items() if value is not None and value != ()}


def refuse(names: Iterable[str], reason: str) -> None:
    """An option that would have no effect is a mistake, if the user typed it."""
    context, unwanted = click.get_current_context(), set(names)
    for parameter in context.command.params:
        source = context.get_parameter_source(str(parameter.name))
        if parameter.name in unwanted and source is ParameterSource.COMMANDLINE:
            spelled = "/".join([max(parameter.opts, key=len), *parameter.secondary_opts])
            raise click.UsageError(f"{spelled} {reason}")


class OutputFile(click.ParamType):
    """A path that is checked before the long work whose result it is to hold."""

    name = "file"

    def __init__(self, *, stdout: bool = True) -> None:
        self.stdout = stdout  # whether - can stand for it

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        path = str(value)
        if path == "-" and not self.stdout:
            self.fail("this cannot go to standard output; expected the name of a file", param, ctx)
        if not path or os.path.isdir(path):
            self.fail(f"{path!r} is a folder; expected the name of a file", param, ctx)
        if not os.path.isdir(os.path.dirname(path) or "."):
            self.fail(f"there is no folder {os.path.dirname(path)!r}", param, ctx)
        return path


def output_options(formats: list[str], files: str = "") -> Callable[..., Any]:
    """-o and --output-format, of which the first format is the default."""
    where = f"{files}  [default: standard output]".lstrip()
    how = f"[default: by the output's suffix, or {formats[0]}]"
    return combined(
        click.option("-o", "--output", type=OutputFile(), help=where),
        click.option("--output-format", type=click.Choice(formats), help=how),
    )
