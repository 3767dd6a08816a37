"""Other programs' ways to quote cells, rewritten as CSV's own."""

import re

_SWAPPED = str.maketrans("'\"", "\"'")


class Quoting:
    """How one table quotes its cells, as judged by the `sample` of its first lines."""

    def __init__(self, sample: list[str], delimiter: str) -> None:
        between = re.escape(delimiter)

        def cell_in(mark: str) -> re.Pattern[str]:
            content = rf"(\\.|{mark}{mark}|[^{mark}])++"
            return re.compile(rf"(^|(?<={between})) ?{mark}{content}{mark}(?={between}|$)")

        def row_of(content: str) -> re.Pattern[str]:
            cell = rf'(?:"{content}*+"|[^"{between}]*+)'
            return re.compile(rf"{cell}(?:{between}{cell})*+")

        # Weka and SQL enclose cells in apostrophes. Such lines are parsed with ' and " exchanged.
        single, double = cell_in("'"), cell_in('"')
        users = sum("'" in text and bool(single.search(text)) for text in sample)
        self._swaps = 2 * users >= max(1, sum(bool(text.strip()) for text in sample))
        self._swaps &= not any(
            double.search(single.sub("", t)) for t in sample if users and '"' in t
        )
        # R and Weka put a backslash before a mark inside a cell, where CSV doubles it.
        self._by_backslash, self._by_doubling = row_of(r'(?:\\"|[^"])'), row_of('(?:""|[^"])')

    def as_csv(self, line: str) -> str:
        line = line.translate(_SWAPPED) if self._swaps else line
        if (
            '\\"' in line
            and self._by_backslash.fullmatch(line)
            and not self._by_doubling.fullmatch(line)
        ):
            return line.replace('\\"', '""')
        return line

    def as_written(self, cells: list[str]) -> list[str]:
        return [cell.translate(_SWAPPED) for cell in cells] if self._swaps else cells
