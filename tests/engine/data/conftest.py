import pytest
import xlsxwriter

from engine.data.dataset import cell_text
from engine.data.read import read_dataset
from engine.data.reading import Reading


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes as a file, and reads it with the given choices."""

    def read(content, name="data.csv", **choices):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(path, Reading(**choices))

    return read


@pytest.fixture
def workbook(tmp_path):
    """Saves {sheet: rows} as an xlsx."""

    def workbook(sheets, corner=(0, 0)):
        with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for index, row in enumerate(rows):
                    sheet.write_row(corner[0] + index, corner[1], row)
        return path

    return workbook


@pytest.fixture
def shown():
    """A Dataset as the grid shows it: {column: [cell, ...]}."""
    return lambda dataset: {
        column.name: [cell_text(column, row) for row in range(dataset.rows)] for column in dataset.columns
    }
