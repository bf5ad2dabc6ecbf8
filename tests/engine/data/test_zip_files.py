import io
import zipfile

import pytest

from engine.errors import Refusal

TABLE = "id;IL6\nP1;1,5\nP2;2,5\nP3;4\n"
PAPERS = {
    "README.txt": "Run 2, plate 1\n",
    "checksum_sha256.txt": "0a1b npx.csv\n",
    "__MACOSX/._npx.csv": "x",
}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


@pytest.mark.parametrize("name", ["npx.csv", "run/npx.txt"])
def test_one_table_among_small_texts(name, read, shown):
    dataset = read(zipped({name: TABLE} | PAPERS), "export.zip")
    assert shown(dataset)["IL6"] == ["1.5", "2.5", "4"]
    assert f"“{name}” was read from the zip file" in dataset.notes[0]
    assert not dataset.offers


def test_several_tables_are_chosen_like_sheets(read, shown):
    data = zipped({"ages.csv": "id,age\nP1,61\n", "npx.csv": TABLE} | PAPERS)
    dataset = read(data, "export.zip")
    assert dataset.offers[0].text == "File “npx.csv” was read; the zip file also has ages.csv."
    assert shown(read(data, "export.zip", sheet="ages.csv"))["age"] == ["61"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"npx.parquet": "PAR1"} | PAPERS, "holds .*npx.parquet.*unpack it"),
        (
            {
                "word/document.xml": "",
                "_rels/.rels": '<a><b Type="/officeDocument" Target="word/document.xml"/></a>',
            },
            "is a document",
        ),
        ({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": ""}, "is a document"),
        ({"content.xml": "", "META-INF/manifest.xml": "<manifest:encryption-data/>"}, "password"),
    ],
)
def test_refusals_name_the_cause(files, cause, read):
    with pytest.raises(Refusal, match=cause):
        read(zipped(files), "export.zip")
