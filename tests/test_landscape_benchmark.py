"""The measured-landscape benchmark scores a run as its page says."""

import gzip

from benchmarks.landscape_tables import read_tables
from benchmarks.landscapes import table_ranks


def test_ranks_follow_each_column_s_sense_and_a_missing_row_is_no_result(tmp_path):
    (tmp_path / "INDEX.tsv").write_text("name\tvariables\tsense\nt\t2\tmax,min\n")
    rows = "kind,size,gain,cost\na,10,5,1\na,9,5,2\nb,10,7,3\n"
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(rows.encode()))
    gain, cost = read_tables(tmp_path).values()
    assert cost.name == "t:cost" and gain.space(1)["size"] == [9, 10]
    config = {"kind": "a", "size": 10}
    assert (gain.rank(gain.score(config)), cost.rank(cost.score(config))) == (2, 1)
    assert table_ranks(gain, "surrogate", 25, seed=1) == [1]
