"""A file from our phone form says that it holds codes, so nobody is asked."""

import pandas as pd
import pytest

import povspec
from support import DESIGN, country, fit


def test_a_file_with_the_mark_is_read_as_codes():
    survey = country().assign(beds=lambda data: data["hhsize"].clip(1, 4))
    labels = {1: "0", 2: "1", 3: "2", 4: "3 or more"}
    said = {"beds": {"type": "category", "labels": labels}}
    (tool,) = fit("poor ~ beds, method=logit", survey, **DESIGN, indicators=said).tools.values()
    unclear = pd.DataFrame({"beds": [1, 2]})
    with pytest.raises(povspec.PovspecError, match="label of one answer and the code of another"):
        tool.score(unclear)

    expected = tool.score(pd.DataFrame({"beds": [1, 2, 4]}))["score"][:2].tolist()  # 4 is a code
    marked = unclear.assign(povspec_codes=1)
    marked.to_csv("phone.csv", index=False)
    assert tool.score(marked)["score"].tolist() == expected
    assert povspec.score(tool, "phone.csv")["score"].tolist() == expected
    assert len(povspec.estimate(tool, "phone.csv")) == 1
    assert tool.score(marked, labels="beds")["score"][0] == expected[1]
