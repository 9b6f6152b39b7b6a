"""What a result's methods say to arguments that they cannot use."""

import pytest
from cohorts import simulate

import riskgain as rg


@pytest.fixture(scope="module")
def result():
    return rg.compare(simulate(100), "y", risks=["old", "new"], cuts=0.2, bootstrap=0)


def test_supplied_columns_have_no_equation_to_choose_from(result):
    with pytest.raises(rg.InputError, match="No model of this result has an equation"):
        result.equation()


def test_a_list_is_no_cut(result):
    with pytest.raises(rg.InputError, match="No row has at="):
        result.get("net_benefit", "new", at=[0.2])


def test_keep_may_be_none(result):
    assert list(result.predict(simulate(20), keep=None)) == ["old", "new"]
