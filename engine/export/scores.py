"""New subjects' predictions, as a CSV file or a workbook."""

from dataclasses import replace
from pathlib import Path

from engine.export.text import save_csv
from engine.prediction.scoring import Scores
from engine.report.blocks.table import Field
from engine.report.model.scores import prediction_table, score_report
from engine.report.validation.verdict import verdict_on
from engine.runtime.job import Job


def write_scores(scores: Scores, path: Path, job: Job) -> None:
    if path.suffix.lower() == ".csv":
        # Programs expect the header first, so here the verdict stands beside every prediction.
        table = prediction_table(scores)
        label = verdict_on(scores.predictor.results, scores.predictor.result.method.id).label
        verdict = Field("Verdict", [f"{label} in its own study"] * table.rows)
        save_csv(replace(table, fields=(*table.fields, verdict)), path)
    else:
        # Imported here, since matplotlib takes longer to load than most files take to score.
        from engine.export.workbook import write_sections

        write_sections(score_report(scores).sections, path, job)
