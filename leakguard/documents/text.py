"""A report for the terminal."""

import io
import shutil

from leakguard.documents.outline import Code, Document, Heading, Table, printable

_WIDEST_PROSE = 100


def as_text(document: Document) -> str:
    from rich import box, table
    from rich.console import Console

    width = shutil.get_terminal_size((130, 24)).columns
    page = io.StringIO()
    console = Console(file=page, width=width, markup=False, highlight=False, emoji=False, color_system=None)
    for block in (*document.blocks, document.verdict):
        if isinstance(block, Table):
            grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for index, name in enumerate(block.columns):
                grid.add_column(
                    printable(name), justify="right" if block.is_numeric(index) else "left", overflow="fold"
                )
            for row in block.abridged():
                grid.add_row(*row)
            console.print(grid)
        elif isinstance(block, Heading):
            console.print(f"{printable(block.text)}\n{'=' * len(block.text)}")
        elif isinstance(block, Code):
            console.print("    " + block.text.replace("\n", "\n    "), soft_wrap=True)
        elif isinstance(block, str):
            console.print(printable(block), width=min(width, _WIDEST_PROSE), soft_wrap=block is document.verdict)
        else:
            continue
        console.print()
    return "\n".join(line.rstrip() for line in page.getvalue().rstrip().split("\n"))
