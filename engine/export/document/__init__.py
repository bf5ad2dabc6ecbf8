"""The parts of a Word report."""
