"""Tells apart the samples that an instrument numbered afresh on each plate."""

import re

import numpy as np

from engine.data.findings import Findings
from engine.data.grid import Grid

DEFAULT_NAME = re.compile(r"X\d{1,3}|U\d{3}|Unknown ?\d+", re.I)


def name_by_plate(wells: Grid, sample: int, plate: int, marker: int, findings: Findings) -> None:
    """In place. U001 of one plate is not U001 of the next, unless the plates measure different markers."""
    samples, plates, markers = (wells.labels(column) for column in (sample, plate, marker))
    rows = np.flatnonzero(samples.where(DEFAULT_NAME.fullmatch))
    readings = np.unique([samples.rows[rows], markers.rows[rows], plates.rows[rows]], axis=1)
    if readings.shape[1] > np.unique(readings[:2], axis=1).shape[1]:
        names = [f"{wells.text(row, plate)} {wells.text(row, sample)}" for row in rows.tolist()]
        wells.put(sample, rows, names)
        findings.notes.append(f"Each plate numbers its samples afresh, so they are named like {names[0]}.")
