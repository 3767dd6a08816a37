"""Facts on standard output, as JSON or as aligned text."""

import json
from collections.abc import Sequence
from typing import Any

import click

from .console import printable

_TITLES = {
    "n_train": "training rows",
    "n_test": "test rows",
    "n_test_in_train": "also in training",
    "roc_auc": "ROC AUC",
    "roc50": "ROC50",
    "macro_f1": "macro F1",
    "rmse": "RMSE",
    "fold_rmse": "fold RMSE",
    "spearman": "Spearman",
    "tuned": "chosen by cross-validation within the training rows",
    "rejection": "error against rejection (a threshold is for rk predict --reject-below)",
}
_MAX_LISTED, _MAX_ROWS = 12, 20

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def print_facts(facts: dict[str, Any], *, as_json: bool) -> None:
    """In text, a list of dicts becomes a table below the other facts."""
    if as_json:
        try:
            text = json.dumps(facts, ensure_ascii=False, allow_nan=False)
        except ValueError:
            problem = "a result is not a finite number, so JSON cannot hold it"
            raise click.UsageError(f"{problem}; scale the targets down, or omit --json") from None
        click.echo(text)
        return
    tables = {k: v for k, v in facts.items() if isinstance(v, list) and _are_rows(v)}
    print_table([[_title(k), _text(k, v)] for k, v in facts.items() if k not in tables])
    for key, rows in tables.items():
        click.echo(f"\n{_title(key)}")
        cells = [[_text(*item) for item in row.items()] for row in rows[:_MAX_ROWS]]
        print_table([[*map(_title, rows[0])], *cells], indent="  ")
        if len(rows) > _MAX_ROWS:
            click.echo(f"  and {len(rows) - _MAX_ROWS:,} more, which --json lists")


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo(indent + "  ".join(map(str.ljust, row, widths)).rstrip())


def _are_rows(items: list[Any]) -> bool:
    return bool(items) and all(type(i) is dict and i.keys() == items[0].keys() for i in items)


def _title(key: str) -> str:
    return _TITLES.get(key, printable(key).replace("_", " "))


def _text(key: str, value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{printable(name)}={_text(name, item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        shown = [_text(key, item) for item in value[:_MAX_LISTED]]
        more = f" and {len(value) - _MAX_LISTED:,} more" * (len(value) > _MAX_LISTED)
        return (" + " if key == "kernel" else ", ").join(shown) + more
    if value is None or isinstance(value, bool):
        return {None: "n/a", True: "yes", False: "no"}[value]
    if isinstance(value, float):
        plain = key != "C" and (value == 0 or 1e-3 <= abs(value) < 1e6)
        return format(value, ".4f" if plain else ".4g")
    return f"{value:,}" if isinstance(value, int) else printable(value)
