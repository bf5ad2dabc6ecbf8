import json

import pytest

from main import main


@pytest.fixture
def analyse_y(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(cells, options, *more):
        cells.to_csv("study.csv", index=False)
        assert (
            main(
                ["run", "study.csv", "--outcome", "y", *options.split(), *more, "--json", "--out", "p.lariat"]
            )
            == 0
        )
        return json.loads(capsys.readouterr().out)

    return run
