"""New subjects' predictions, as a CSV file or a workbook."""

from pathlib import Path

from engine.export.text import save_csv
from engine.job import Job
from engine.prediction.scoring import Scores
from engine.report.scores import prediction_table, score_sections


def write_scores(scores: Scores, path: Path, job: Job) -> None:
    if path.suffix.lower() == ".csv":
        save_csv(prediction_table(scores), path)
    else:
        # Imported here, since matplotlib takes longer to load than most files take to score.
        from engine.export.workbook import write_sections

        write_sections(score_sections(scores), path, job)
