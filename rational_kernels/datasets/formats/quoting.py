"""Other programs' ways to quote cells, rewritten as CSV's own."""

import re

_SWAPPED = str.maketrans("'\"", "\"'")


class Quoting:
    """That of a table which begins with the lines of `sample`."""

    def __init__(self, sample: list[str], delimiter: str) -> None:
        between = re.escape(delimiter)

        def users(mark: str) -> int:
            cell = re.compile(
                rf"(^|{between}) ?{mark}(\\.|{mark}{mark}|[^{mark}])++{mark}({between}|$)"
            )
            return sum(bool(cell.search(text)) for text in sample if mark in text)

        def row_of(content: str) -> re.Pattern[str]:
            cell = rf'(?:"{content}*+"|[^"{between}]*+)'
            return re.compile(rf"{cell}(?:{between}{cell})*+")

        # Weka and SQL enclose cells in apostrophes. The two marks then change places for a while.
        count = users("'")
        self._swaps = count > users('"') and 2 * count >= sum(bool(t.strip()) for t in sample)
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
